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
/* False for a file or a pipe, unless LINES is set. */
bool text_has_height(void);
/* Whether the locale can show more than ASCII, such as lines and blocks. */
bool text_has_unicode(void);
size_t text_columns(const char *text);
/* How many lines of the screen a line of so many columns takes. */
size_t text_rows(size_t columns);
/*
 * Goes on from `column`, and in further lines from `indent`, but does not end the last. Returns
 * the number of lines, which for a NULL `out` is all that it does.
 */
unsigned write_wrapped(FILE *out, const char *text, size_t column, size_t indent);

/* Writes `name` in at most `width` columns: without template arguments, then without its middle. */
void write_short_name(FILE *out, const char *name, size_t width);

/* The same for standard output, where a name stays whole unless `text_has_width`. */
void print_short_name(const char *name, size_t width);
const char *short_name(struct string_pool *strings, const char *name, size_t width);

/*
 * The same, but if another of `names` would look the same, adds the words in which they differ, or
 * else a number. `names` includes `name`, and is overwritten. Those that are shown come first,
 * and then those that are left out.
 */
void print_distinct_name(const char *name, size_t width, const char **names, size_t count);

#endif
