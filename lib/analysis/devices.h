/* A run's work by device. */
#ifndef ANALYSIS_DEVICES_H
#define ANALYSIS_DEVICES_H

#include "lib/analysis/run.h"

/* One value for each of the run's devices, for the caller to free. NULL when memory is short. */
int64_t *devices_values(const struct run *run, uint32_t metric);

/* The entry with the next higher device after this entry, or 0. Start from 0. */
uint32_t devices_next(const struct run *run, uint32_t entry);

#endif
