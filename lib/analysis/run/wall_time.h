/* How long a run took. Times are Unix times, which hosts share; doc/idle.md has the definitions. */
#ifndef ANALYSIS_RUN_WALL_TIME_H
#define ANALYSIS_RUN_WALL_TIME_H

#include "lib/analysis/run/run.h"

/* Any number from a file as a time from 0, of which two can be added. */
static inline int64_t bounded_ns(int64_t ns)
{
    const int64_t limit = INT64_MAX / 2;
    return ns < 0 ? 0 : ns > limit ? limit : ns;
}

static inline void add_ns(int64_t *total, int64_t ns)
{
    *total = bounded_ns(*total + bounded_ns(ns));
}

int64_t unix_time_of(const struct cct_profile *profile, uint64_t monotonic_ns);

struct process_time wall_time_of(const struct cct_profile *profile);

/* Fills the run's `wall` and `stretches`. Call when the run is loaded. */
void wall_time_settle(struct run *run);

/* How much of the run's stretches lies before that moment. */
int64_t wall_time_elapsed(const struct run *run, int64_t unix_ns);

#endif
