/* A run's devices: which of the processes' devices are the same, and what the views call them. */
#ifndef ANALYSIS_RUN_DEVICES_H
#define ANALYSIS_RUN_DEVICES_H

#include "lib/analysis/run/run.h"

enum {
    /* The first group of a UUID's digits, which is enough for CUDA_VISIBLE_DEVICES too. */
    SHORT_UUID_LENGTH = 8,
    /* Of more devices than this, a view shows only a few. */
    LISTED_DEVICES = 8,
};

/* What two processes' devices have in common only if they are one. */
const char *device_key(struct run *run, const struct run_device *device, uint32_t pid);

/* Adds the device if it is new, and `device->first` as a user of it. Its texts are the run's. */
uint32_t devices_add(struct run *run, const struct run_device *device);

/* Fills the run's `listed_devices`, and gives each device its number. Call when the run is loaded.
 */
void devices_number(struct run *run);

/* A built-in metric's value for each of `listed_devices`, for the caller to free; or NULL. */
int64_t *devices_values(const struct run *run, uint32_t metric);

/* The places in `listed_devices` by falling device time, for the caller to free; or NULL. */
uint32_t *devices_by_work(const struct run *run);

/* The devices that the views list are at the places from 1 to this: CUDA's, and then OpenCL's. */
static inline uint32_t device_count(const struct run *run)
{
    return run->listed_devices.count - 1;
}

static inline const struct run_device *device_at(const struct run *run, uint32_t place)
{
    return &run->devices.at[run->listed_devices.at[place]];
}

static inline bool devices_have_cuda(const struct run *run)
{
    return device_count(run) > 0 && device_at(run, 1)->api == CCT_CUDA;
}

/* Whether processes on one host had OpenCL devices of one name, and no UUID to tell them apart. */
bool devices_may_be_shared(struct run *run);

/* As in "NVIDIA H100 on node7", or else that it is not known; "" if the number says all. */
const char *device_description(struct run *run, const struct run_device *device);

/* The same, followed by its whole UUID. */
const char *device_identity(struct run *run, const struct run_device *device);

#endif
