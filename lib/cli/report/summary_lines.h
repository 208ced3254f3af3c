/* The form of the summary's lines: a label, a value, and words. */
#ifndef CLI_REPORT_SUMMARY_LINES_H
#define CLI_REPORT_SUMMARY_LINES_H

#include "lib/cli/report/common/view.h"

enum {
    LABEL_WIDTH = 8,
    VALUE_WIDTH = 10,
    WORDS_COLUMN = LABEL_WIDTH + 1 + VALUE_WIDTH + 2,
};

/* What a low window has taken from the summary. Each includes those before it. */
enum brevity {
    IN_FULL,
    /* The lesser totals share lines, and the view's notes are short. */
    SHARED_TOTALS,
    /* Those totals are only counts, and several devices show only their extremes. */
    BARE_TOTALS,
    TWO_CAUSES,
    ONE_CAUSE,
    /* The lead does not say which view is next. */
    BRIEFEST,
};

/* One try at the summary, which is written to memory until it is known to fit. */
struct summary {
    const struct report *report;
    enum brevity brevity;
    FILE *out;
};

/* Begins a line, up to its value's end. Returns the columns used. */
size_t summary_begin(const struct summary *summary, const char *label, const char *value);
void summary_end(const struct summary *summary);

/* Ends a line, of which `used` columns are taken, with a name. */
void summary_end_with_name(const struct summary *summary, const char *name, size_t used);

/* A whole line. The words go on in further lines if they must. */
void summary_line(const struct summary *summary, const char *label, const char *value,
                  const char *words);

/* Adds to a line's list, which is broken only between items. `column` is where the line has come.
 */
void summary_item(const struct summary *summary, size_t *column, const char *item);

#endif
