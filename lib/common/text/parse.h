/*
 * The one parser for each kind of value that people type, in options and variables alike. None
 * minds the letter case, the locale, or blanks and line endings around the value.
 */
#ifndef COMMON_TEXT_PARSE_H
#define COMMON_TEXT_PARSE_H

#include "cct/base/words.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FLAG_CHOICES "1, yes, true or on; or 0, no, false or off"

/* The place of `text` among `words`, which end with NULL; or -1. */
int parse_word(const char *text, const char *const *words);

/* Each of these leaves its result alone when it fails. A number may have a point or an exponent. */
bool parse_flag(const char *text, bool *flag);

/* A number that is kept exact. */
struct fraction {
    uint64_t numerator;
    /* A power of ten. */
    uint64_t denominator;
};

/* Reads the number with which `text` starts, and returns what follows it; or NULL. */
const char *read_number(const char *text, struct fraction *fraction);

/* A whole number, such as 2500, 2,500 or 2.5k. K, M, G and T are powers of 1,000. */
bool parse_count(const char *text, uint64_t *count);

/* Such as 4096, 64k, 1.5 GB or 2GiB. Every prefix is a power of 1,024. */
bool parse_size(const char *text, uint64_t *bytes);

/* Such as 250ms, 2 min or 1h. A bare number is seconds. */
bool parse_time(const char *text, uint64_t *ns);

#endif
