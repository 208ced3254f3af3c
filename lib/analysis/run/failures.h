/* What the sources failed to record, as warnings: one for each cause, however many processes had
 * it. */
#ifndef ANALYSIS_RUN_FAILURES_H
#define ANALYSIS_RUN_FAILURES_H

#include "cct/read/reader.h"
#include "lib/analysis/run/run.h"

void failures_merge(struct run *run, const struct cct_profile *profile);

/* Call once, when all profiles are in the run. */
void failures_warn_of_gaps(struct run *run);

#endif
