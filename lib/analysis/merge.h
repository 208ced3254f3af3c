/* Adds one process's profile to a run. */
#ifndef ANALYSIS_MERGE_H
#define ANALYSIS_MERGE_H

#include "lib/analysis/run.h"

/* On failure the run has none of the profile's values. */
bool merge_profile(struct run *run, const struct cct_profile *profile, struct cct_error *error);

#endif
