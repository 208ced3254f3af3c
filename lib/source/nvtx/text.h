/* Copies the program's strings, in any of NVTX's encodings, as UTF-8 whatever the locale. */
#ifndef SOURCE_NVTX_TEXT_H
#define SOURCE_NVTX_TEXT_H

#include "lib/runtime/ranges/range_list.h"

#include <wchar.h>

struct text {
    /* They need not be aligned. */
    const void *units;
    /* 1, 2 or 4, for UTF-8, UTF-16 or UTF-32. */
    size_t unit_size;
    /* It ends after so many units, or at a zero. */
    size_t length;
};

/* The result ends before a character that does not fit, or a wide one that is invalid. */
const char *text_copy(char utf8[RANGE_NAME_SIZE], struct text text);

/* The same for a pointer that may be wrong. NULL if the text does not lie in readable memory. */
const char *text_copy_checked(char utf8[RANGE_NAME_SIZE], struct text text);

/* `text` may be NULL. */
const char *to_utf8(char utf8[RANGE_NAME_SIZE], const wchar_t *text);

#endif
