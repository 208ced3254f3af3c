/* What a merged profile carries beside its members: their names, and what was left out. */
#ifndef ANALYSIS_CARRIED_H
#define ANALYSIS_CARRIED_H

#include "lib/analysis/run.h"

#define SKIPPED_PROPERTY "skipped"

/* Adds that of the file around a member to the run, unless it is there. Any other place has none.
 */
void carried_load(struct run *run, struct cct_place member);

/* Once all is loaded: what merged files had to skip stays skipped, unless it has now been read. */
void carried_add_skips(struct run *run);

#endif
