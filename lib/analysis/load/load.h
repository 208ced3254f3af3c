/* Loads a run. Free it whether or not that succeeds. A damaged file is only a warning. */
#ifndef ANALYSIS_LOAD_LOAD_H
#define ANALYSIS_LOAD_LOAD_H

#include "lib/analysis/load/listed.h"

/* `path` is a run's directory or one of its files. `options` may be NULL. */
bool run_load(struct run *run, const char *path, const struct run_options *options,
              struct cct_error *error);

#endif
