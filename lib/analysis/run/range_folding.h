/* Decides how ranges are shown, so that a loop's numbered or unclosed ones take a line or two. */
#ifndef ANALYSIS_RUN_RANGE_FOLDING_H
#define ANALYSIS_RUN_RANGE_FOLDING_H

#include "lib/analysis/run/run.h"

/* Sets each range's `shown`, and adds the ranges that only stand for others. */
void fold_ranges(struct run *run);

/* A name from the run's pool, with the numbers in `places` replaced. */
const char *range_name_without(struct run *run, const char *name, uint32_t places);

/* As in "[train] [step]", outermost first; "" for range 0. */
const char *range_path(struct run *run, uint32_t range);

#endif
