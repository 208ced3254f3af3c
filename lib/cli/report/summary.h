/* The lines above every view. */
#ifndef CLI_REPORT_SUMMARY_H
#define CLI_REPORT_SUMMARY_H

#include "lib/cli/report/summary_lead.h"

/* Sets the report's `summary_lines` and `is_brief`. Its tree is the one that `view` shows. */
bool print_summary(struct report *report, const struct view *view, const struct lead *lead);

#endif
