/* Whether a run has all the data that a rule on one metric needs. */
#ifndef CLI_DIFF_MISSING_H
#define CLI_DIFF_MISSING_H

#include "lib/analysis/run/run.h"

/* Work that is missing makes such a metric too high, where it makes others too low. */
static inline bool metric_is_of_gaps(uint32_t metric)
{
    return metric == CCT_M_IDLE_NS || metric == CCT_M_HOST_LATE_NS ||
           metric == CCT_M_IDLE_COMPILE_NS || metric == CCT_M_GAPS;
}

/* What `run` lacks for a comparison with `other`, in words that follow its name; or NULL. */
const char *missing_data(const struct run *run, const struct run *other, const char *metric);

/* The same for a rule on the wall time. */
const char *missing_wall_time(const struct run *run, const struct run *other);

/* The same, for what only the newer run can lack. */
const char *missing_since(const struct run *new, const struct run *old);

/* The same for a thread that --thread names. It reads the run's files again. */
const char *missing_threads(struct run *run);

#endif
