/* Numbers and names as people read them in a terminal. */
#ifndef REPORT_TEXT_H
#define REPORT_TEXT_H

#include "cct/format.h"

#include <stddef.h>

/* Returned by value, so that several can be arguments of one printf. */
struct short_text {
    char text[32];
};

struct short_text human_value(int64_t value, enum cct_unit unit);
struct short_text human_count(int64_t value);
struct short_text human_share(int64_t part, int64_t whole);

/* COLUMNS, else the terminal's width, else 80. */
size_t text_width(void);
size_t text_columns(const char *text);

/* Prints `name` in at most `width` columns: without template arguments, then without its middle. */
void print_short_name(const char *name, size_t width);

/*
 * The same, but if another of `names` would look the same, adds the words in which they differ, or
 * else a number. `names` includes `name`, and is overwritten.
 */
void print_distinct_name(const char *name, size_t width, const char **names, size_t count);

#endif
