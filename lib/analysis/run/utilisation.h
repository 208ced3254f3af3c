/* How busy each of a run's devices was, in all and over the run. */
#ifndef ANALYSIS_RUN_UTILISATION_H
#define ANALYSIS_RUN_UTILISATION_H

#include "lib/analysis/run/run.h"

/* Adds a process's record of one of the run's devices. Returns the busy time in it. */
int64_t utilisation_add(struct run *run, uint32_t device, const struct cct_profile *profile,
                        const struct cct_utilisation *record);

/* Fills each device's `busy`. Call when the run is loaded. */
void utilisation_settle(struct run *run);

static inline bool run_has_busy_time(const struct run *run)
{
    return !run->metrics.at[CCT_M_BUSY_NS].absent && run->device_uses.count > 1;
}

static inline bool device_has_busy_time(const struct run *run, const struct run_device *device)
{
    return run_has_busy_time(run) && device->busy.sharers > 0;
}

/*
 * Cuts the run's `wall.elapsed_ns` into `count` equal buckets, and gives the share of each, from 0
 * to 1, in which the device was busy. For a shared device that is the upper bound. Device 0 stands
 * for the mean of all that have busy time.
 */
void utilisation_shares(const struct run *run, uint32_t device, double *shares, uint32_t count);

/* Why the run's idle time is only an upper bound, as in "records were dropped"; or NULL. */
const char *idle_overstated_because(const struct run *run);

#endif
