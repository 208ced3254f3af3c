/* Tells the reader who is missing from a run, and which listed profiles are left out of it. */
#ifndef ANALYSIS_LOAD_COMPLETENESS_H
#define ANALYSIS_LOAD_COMPLETENESS_H

#include "lib/analysis/run/run.h"
#include "lib/common/directory/run_members.h"

/* Warns of copies, and of other runs, whether those are left out or added. */
void completeness_check_runs(struct run *run, const struct listing *listing,
                             const struct run_member *members);

/* Warns of ranks without a profile. Unless they were idle, the run is incomplete. */
void completeness_check_ranks(struct run *run, const struct listing *listing,
                              const struct run_member *members);

/* Once all is loaded: what merged files had to skip stays skipped, unless it has now been read. */
void completeness_check_skips(struct run *run);

#endif
