/* Cuts UTF-8 in the profiled process, into which no Unicode library is loaded. */
#ifndef COMMON_TEXT_UTF8_H
#define COMMON_TEXT_UTF8_H

#include <stddef.h>

/* The longest start of `text`, of at most `length` bytes, that ends where a character does. */
static inline size_t whole_characters(const char *text, size_t length)
{
    while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80U)
        length--;
    return length;
}

#endif
