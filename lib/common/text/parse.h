/*
 * The one parser for each kind of value that people type, in options and variables alike. None
 * minds the letter case, the locale, or blanks and line endings around the value.
 */
#ifndef CCT_PARSE_H
#define CCT_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CCT_BLANKS " \t\r\n\v\f"
#define CCT_FLAG_CHOICES "1, yes, true or on; or 0, no, false or off"

/* Blanks may surround either. */
bool cct_is_word(const char *text, const char *word);

/* Whether the first `length` bytes of `text` are one of `words`, which have | between them. */
bool cct_span_is_one_of(const char *text, size_t length, const char *words);

/* The place of `text` among `words`, which end with NULL; or -1. */
int cct_parse_word(const char *text, const char *const *words);

/* Each of these leaves its result alone when it fails. A number may have a point or an exponent. */
bool cct_parse_flag(const char *text, bool *flag);

/* A number that is kept exact. */
struct cct_fraction {
    uint64_t numerator;
    /* A power of ten. */
    uint64_t denominator;
};

/* Reads the number with which `text` starts, and returns what follows it; or NULL. */
const char *cct_read_number(const char *text, struct cct_fraction *fraction);

/* A whole number, such as 2500, 2,500 or 2.5k. K, M, G and T are powers of 1,000. */
bool cct_parse_count(const char *text, uint64_t *count);

/* Such as 4096, 64k, 1.5 GB or 2GiB. Every prefix is a power of 1,024. */
bool cct_parse_size(const char *text, uint64_t *bytes);

/* Such as 250ms, 2 min or 1h. A bare number is seconds. */
bool cct_parse_time(const char *text, uint64_t *ns);

#endif
