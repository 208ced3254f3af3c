/* Compares ASCII words, whatever their letter case and the blanks around them. */
#ifndef CCT_BASE_WORDS_H
#define CCT_BASE_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define CCT_BLANKS " \t\r\n\v\f"
#define CCT_DIGITS "0123456789"

/* Unlike the others, these two take every byte as it is. */
static inline bool cct_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* `prefixes` ends with NULL, and none of them is empty. `text` may be NULL. */
static inline bool cct_starts_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++) {
        if (text[0] == (*prefixes)[0] && cct_starts_with(text, *prefixes))
            return true;
    }
    return false;
}

bool cct_is_word(const char *text, const char *word);

/* Whether the first `length` bytes of `text` are one of `words`, which have | between them. */
bool cct_span_is_one_of(const char *text, size_t length, const char *words);

#endif
