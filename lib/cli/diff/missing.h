/* Whether a run has all the data that a rule on one metric needs. */
#ifndef CLI_DIFF_MISSING_H
#define CLI_DIFF_MISSING_H

#include "lib/analysis/run/run.h"

/* What `run` lacks for a comparison with `other`, in words that follow its name; or NULL. */
const char *missing_data(const struct run *run, const struct run *other, const char *metric);

/* The same for a rule on the wall time. */
const char *missing_wall_time(const struct run *run, const struct run *other);

/* The same, for what only the newer run can lack. */
const char *missing_since(const struct run *new, const struct run *old);

/* The same for a thread that --thread names. It reads the run's files again. */
const char *missing_threads(struct run *run);

#endif
