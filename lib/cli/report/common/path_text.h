/* Call paths and sentences, wrapped to the terminal. */
#ifndef CLI_REPORT_COMMON_PATH_TEXT_H
#define CLI_REPORT_COMMON_PATH_TEXT_H

#include "lib/cli/report/common/view.h"

/*
 * Each starts at column `indent`, goes on there in further lines, and ends its last. A path is
 * that of a node's call, from the program's own line outwards.
 */
void print_path(const struct report *report, uint32_t node, size_t indent);
void print_wrapped(const char *text, size_t indent);

/* How many lines print_wrapped takes. */
unsigned wrapped_lines(const char *text, size_t indent);

#endif
