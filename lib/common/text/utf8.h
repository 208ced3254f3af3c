/* Writes and cuts UTF-8 in the profiled process, into which no Unicode library is loaded. */
#ifndef COMMON_TEXT_UTF8_H
#define COMMON_TEXT_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The longest start of `text`, of at most `length` bytes, that ends where a character does. */
static inline size_t whole_characters(const char *text, size_t length)
{
    while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80U)
        length--;
    return length;
}

static inline size_t character_size(uint32_t character)
{
    return 1U + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
}

/* Gives the end of what it wrote. By hand, because iconv allocates and locks. */
static inline char *put_character(char *out, uint32_t character)
{
    static const unsigned char lead_bits[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = character_size(character);
    for (size_t i = size - 1; i > 0; i--, character >>= 6U)
        out[i] = (char)(0x80U | (character & 0x3FU));
    *out = (char)(lead_bits[size] | character);
    return out + size;
}

#endif
