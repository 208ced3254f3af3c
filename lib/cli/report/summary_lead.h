/* The summary's pointer: the largest causes of idle time, and the view to look at next. */
#ifndef CLI_REPORT_SUMMARY_LEAD_H
#define CLI_REPORT_SUMMARY_LEAD_H

#include "lib/cli/report/common/view.h"

/* The report's tree is folded and whole, and its run was loaded `with_sites`. */
bool print_lead(struct report *report);

#endif
