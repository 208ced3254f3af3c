/* Passes a run on to a process's descendants, for `gpucct run` and a linked program alike. */
#ifndef COMMON_JOB_RUN_VARIABLES_H
#define COMMON_JOB_RUN_VARIABLES_H

#include "lib/common/job/run_id.h"

bool run_variables_set(const struct run_id *run, const char *directory);

/* When the launch started, in Unix nanoseconds: now, unless that is inherited with the run. */
uint64_t run_start_of(const struct run_id *run);
bool run_start_set(uint64_t unix_ns);

/* The directory that a value of GPUCCT_STAGE means: NULL for none or a no, and the usual one for a
 * yes. */
const char *stage_named(const char *value);

#endif
