/* The lines above every view. */
#ifndef CLI_REPORT_SUMMARY_H
#define CLI_REPORT_SUMMARY_H

#include "lib/cli/report/common/view.h"

/* Sets the report's `summary_lines`. For the lead, see summary_lead.h. */
bool print_summary(struct report *report, bool with_lead);

#endif
