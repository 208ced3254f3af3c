/* Cuts UTF-8 between whole characters. */
#ifndef ANALYSIS_UTIL_UTF8_H
#define ANALYSIS_UTIL_UTF8_H

#include <stdbool.h>
#include <stddef.h>

#define ELLIPSIS "..."

/* Whether a character starts at `at`, or the text ends there. */
bool utf8_can_cut(const char *at);

/* The most bytes, up to `limit`, that end with a whole character. */
size_t utf8_prefix_size(const char *text, size_t limit);

/* Keeps at most `head` and `tail` bytes of its ends. ELLIPSIS must fit in what lies between. */
void utf8_drop_middle(char *text, size_t head, size_t tail);

#endif
