/* What a kernel's launches usually took, and the first launches that took far longer. */
#ifndef ANALYSIS_RUN_KERNEL_TIMES_H
#define ANALYSIS_RUN_KERNEL_TIMES_H

#include "lib/analysis/run/run.h"

/* All 0 if no launch is in a histogram. The last three are within 1/64 of the exact values. */
struct launch_times {
    int64_t launches;
    int64_t ns;
    int64_t median_ns;
    int64_t p99_ns;
    int64_t max_ns;
};

/* Of the whole run, whatever a tree's focus. */
struct kernel_times {
    const char *kernel;
    struct launch_times all;
    /* Each process's first launch, added up. */
    int64_t first_launches;
    int64_t first_ns;
    /* Those of them that stand out, and all launches but these. */
    int64_t slow_first_launches;
    int64_t slow_first_ns;
    struct launch_times steady;
};

/* `kernel` comes from the run's string pool. */
struct kernel_times kernel_times_of(const struct run *run, const char *kernel);

struct slow_starters {
    TABLE_OF(struct kernel_times);
};

/* The kernels with first launches that stand out, longest first. Free the table even on failure. */
bool slow_starters_find(struct slow_starters *found, const struct run *run);

/* Such as "its first launch took 2.10 s, and the others typically 20.0 us". */
struct first_launch_words {
    char text[192];
};

struct first_launch_words first_launch_words(const struct run *run,
                                             const struct kernel_times *times);

#endif
