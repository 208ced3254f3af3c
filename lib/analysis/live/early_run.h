/* A job that has made no GPU call yet has only its marks in its directory, and all its events are
 * 0. */
#ifndef ANALYSIS_LIVE_EARLY_RUN_H
#define ANALYSIS_LIVE_EARLY_RUN_H

#include "lib/analysis/live/live_run.h"

bool is_early_run(const char *path);

/* As live_run_open, for such a directory. */
bool early_run_open(struct live_run *live, const char *path, const struct run_options *options,
                    struct cct_error *error);

#endif
