/* Names as people read them in a terminal. */
#ifndef CLI_COMMON_TEXT_H
#define CLI_COMMON_TEXT_H

#include "lib/analysis/util/human.h"
#include "lib/analysis/util/string_pool.h"

#include <stdbool.h>
#include <stdio.h>

/* COLUMNS, else the terminal's width, else 80. */
size_t text_width(void);
/* False for a file or a pipe, unless COLUMNS is set. */
bool text_has_width(void);
/* LINES, else the terminal's height, else 50. */
size_t text_height(void);
size_t text_columns(const char *text);

/* Prints `name` in at most `width` columns: without template arguments, then without its middle. */
void print_short_name(const char *name, size_t width);
void write_short_name(FILE *out, const char *name, size_t width);
const char *short_name(struct string_pool *strings, const char *name, size_t width);

/*
 * The same, but if another of `names` would look the same, adds the words in which they differ, or
 * else a number. `names` includes `name`, and is overwritten.
 */
void print_distinct_name(const char *name, size_t width, const char **names, size_t count);

#endif
