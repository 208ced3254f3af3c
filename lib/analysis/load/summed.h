/* Loads a whole merged file from its sums and digests, without unpacking its members' paths. */
#ifndef ANALYSIS_LOAD_SUMMED_H
#define ANALYSIS_LOAD_SUMMED_H

#include "lib/analysis/load/listed.h"

/*
 * The listing has sums, and only their members. After a failure the run is only fit to be freed,
 * and `damage` is set if the fault lies in the sums, and not in a member.
 */
bool run_load_summed(struct run *run, const struct listing *listing, struct cct_error *damage);

#endif
