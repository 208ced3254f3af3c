/* Adds a run that one core has loaded from some of the files to the whole. */
#ifndef ANALYSIS_MERGE_ABSORB_H
#define ANALYSIS_MERGE_ABSORB_H

#include "lib/analysis/run/run.h"

/* Gives what loading those files into `run` would have. Neither may have been sorted or named. */
bool run_absorb(struct run *run, const struct run *part, struct cct_error *error);

#endif
