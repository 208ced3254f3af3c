/* The lines above every view. */
#ifndef CLI_REPORT_SUMMARY_H
#define CLI_REPORT_SUMMARY_H

#include "lib/analysis/run/run.h"

bool print_summary(struct run *run, bool all);

#endif
