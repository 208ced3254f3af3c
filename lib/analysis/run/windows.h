/* Which part of a run was recorded, where options or the program's pauses left some out. */
#ifndef ANALYSIS_RUN_WINDOWS_H
#define ANALYSIS_RUN_WINDOWS_H

#include "lib/analysis/run/run.h"

/* Sets `was_paused`, and adds to the run's warnings. */
void windows_merge(struct run *run, const struct cct_profile *profile);

#endif
