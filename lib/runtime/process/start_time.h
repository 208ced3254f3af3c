/* When the process and its launch started, on the monotonic clock. */
#ifndef RUNTIME_PROCESS_START_TIME_H
#define RUNTIME_PROCESS_START_TIME_H

#include <stdint.h>

/* For a runtime that is being loaded. That is the process's start, unless a driver loads it. */
uint64_t start_time_at_load(void);

/* The kernel's own record, which is up to a clock tick early and is not renewed by an exec. */
uint64_t start_time_by_kernel(void);

/* How long the launch has been going on. */
uint64_t start_time_launch_age(void);

#endif
