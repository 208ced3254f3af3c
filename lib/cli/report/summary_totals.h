/* The summary's close: the run's totals, and what is missing from them. */
#ifndef CLI_REPORT_SUMMARY_TOTALS_H
#define CLI_REPORT_SUMMARY_TOTALS_H

#include "lib/cli/report/summary_lines.h"

void print_totals_and_losses(const struct summary *summary);

#endif
