/* Adds the sums of a merged profile to a run, as merging each of its processes' paths would. */
#ifndef ANALYSIS_MERGE_MERGE_SUMS_H
#define ANALYSIS_MERGE_MERGE_SUMS_H

#include "lib/analysis/merge/merge.h"

/* The profile is from sums_open. Processes, totals and devices come first, from the digests. */
bool merge_sums(struct merge *merge, struct cct_error *error);

/* For a run that is only named, or stored as sums again. It knows devices by their keys alone. */
bool merge_sums_at(struct run *run, struct cct_place place, struct cct_error *error);

#endif
