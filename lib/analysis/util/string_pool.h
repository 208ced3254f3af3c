/* Interned strings: equal texts have equal addresses, which last as long as the pool. */
#ifndef ANALYSIS_UTIL_STRING_POOL_H
#define ANALYSIS_UTIL_STRING_POOL_H

#include "cct/base/map.h"
#include "cct/base/pages.h"

#include <stdio.h>

/* A zeroed pool is empty. When memory is short, interning sets `failed` and returns "". */
struct string_pool {
    struct cct_map index;
    struct cct_arena arena;
    bool failed;
};

/* The bytes as they are, for a path that will be opened. */
const char *pool_raw(struct string_pool *strings, const char *text);

/* As printable UTF-8 on one line, for everything that is shown or exported. */
const char *pool_text(struct string_pool *strings, const char *text);
const char *pool_format(struct string_pool *strings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The interned copy of `text`, or NULL if there is none. */
const char *pool_find(const struct string_pool *strings, const char *text);
void pool_free(struct string_pool *strings);

/* Writes control characters, invisible ones, and bytes that are not UTF-8, as \xNN. */
void write_printable(FILE *out, const char *text);

#endif
