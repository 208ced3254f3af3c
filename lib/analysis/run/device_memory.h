/*
 * Each leaf's memory values on each device. Leaves themselves have no device: in a job with a GPU
 * for each rank, that would multiply them by the ranks.
 */
#ifndef ANALYSIS_RUN_DEVICE_MEMORY_H
#define ANALYSIS_RUN_DEVICE_MEMORY_H

#include "lib/analysis/run/run.h"

/* Whether rows of this layout allocate or release a device's memory, or fail to. */
bool device_memory_is_in(const struct cct_profile *profile, const struct cct_layout *layout);

/* The index of the run's record for them, which is added if it is new. */
uint32_t device_memory_place(struct run *run, uint32_t leaf, uint32_t device);

/* Ignores the metrics that no view of memory needs. */
void device_memory_add(struct device_memory *memory, uint32_t metric, int64_t value);

/* As run_leaf_metrics does. */
void device_memory_metrics(const struct device_memory *memory, int64_t values[CCT_METRIC_COUNT]);

#endif
