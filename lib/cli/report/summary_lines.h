/* The form of the summary's lines: a label, a value, and words. */
#ifndef CLI_REPORT_SUMMARY_LINES_H
#define CLI_REPORT_SUMMARY_LINES_H

#include "lib/cli/report/common/view.h"

enum {
    LABEL_WIDTH = 8,
    VALUE_WIDTH = 10,
    WORDS_COLUMN = LABEL_WIDTH + 1 + VALUE_WIDTH + 2,
};

/* Begins a line, up to its value's end. Returns the columns used. */
size_t summary_begin(const char *label, const char *value);

/* Ends it, and counts it in the report's `summary_lines`. */
void summary_end(struct report *report);

/* A whole line. The words go on in further lines if they must. */
void summary_line(struct report *report, const char *label, const char *value, const char *words);

#endif
