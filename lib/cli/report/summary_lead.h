/* The summary's pointer: the largest causes of idle time, and the view to look at next. */
#ifndef CLI_REPORT_SUMMARY_LEAD_H
#define CLI_REPORT_SUMMARY_LEAD_H

#include "lib/analysis/util/human.h"
#include "lib/cli/report/summary_lines.h"

enum {
    NAMED_CAUSES = 3
};

/* It has no words where there is nothing to say. */
struct lead_line {
    struct short_text value;
    const char *words;
};

/* All 0 for a summary without a lead. */
struct lead {
    struct lead_line causes[NAMED_CAUSES];
    struct lead_line warm_up;
    const char *next;
};

/* The report's tree is folded and whole, and its run was loaded `with_sites`. */
bool lead_find(struct lead *lead, const struct report *report);

void print_lead(const struct summary *summary, const struct lead *lead);

#endif
