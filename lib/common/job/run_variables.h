/* Passes a run on to a process's descendants, for `gpucct run` and a linked program alike. */
#ifndef RUNTIME_RUN_VARIABLES_H
#define RUNTIME_RUN_VARIABLES_H

#include "lib/common/job/run_id.h"

bool run_variables_set(const struct cct_run_id *run, const char *directory);

/* The directory that a value of GPUCCT_STAGE means: NULL for none or a no, and the usual one for a
 * yes. */
const char *stage_named(const char *value);

#endif
