/* The function table, and each kernel's configurations and histogram of times. */
#ifndef ANALYSIS_RUN_KERNELS_H
#define ANALYSIS_RUN_KERNELS_H

#include "lib/analysis/run/run.h"

/* Gives the name that the run's leaves have for a kernel of the profile. */
struct kernel_namer {
    const char *(*name)(const void *data, cct_string stored);
    const void *data;
};

/* The two steps of loading. Nothing can be merged after the second. */
void kernels_merge(struct run *run, const struct cct_profile *profile, struct kernel_namer namer);
void kernels_sort(struct run *run);

/* Parts of the first step, for records that are already in the run's terms. */
void kernels_add_configuration(struct run *run, const struct run_configuration *part);
void kernels_add_duration(struct run *run, struct run_duration part);

struct kernel_details {
    /* By module, and in each the most launched first. */
    const struct run_configuration *configurations;
    uint32_t configuration_count;
    /* By module. */
    const struct run_function *functions;
    uint32_t function_count;
    /* Shortest first. */
    const struct run_duration *durations;
    uint32_t duration_count;
};

/* `kernel` comes from the run's string pool. */
struct kernel_details kernels_find(const struct run *run, const char *kernel);

/* Adds the launches and times of `part`. */
void configuration_combine(struct run_configuration *total, const struct run_configuration *part);

#endif
