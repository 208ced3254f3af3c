/* How one metric is spread over a run's ranks, at each node of its tree. */
#ifndef ANALYSIS_VIEWS_RANKS_H
#define ANALYSIS_VIEWS_RANKS_H

#include "lib/analysis/tree/tree.h"

/* As in struct run_process. */
struct rank_times {
    int64_t busy_ns;
    int64_t device_wall_ns;
    int64_t blocked_ns;
};

/* All the processes with one rank, or one process without any. */
struct rank {
    const struct run_process *first;
    int64_t value;
    /* Those with GPU work, as a list such as 0,2-5. */
    const char *threads;
    /* Its part of the list of devices. */
    uint32_t first_device;
    uint32_t device_count;
    struct rank_times times;
};

/* An index into the run's devices, and the number that a rank itself has for that one. */
struct rank_device {
    uint32_t device;
    uint32_t ordinal;
};

/* Of inclusive values. A rank without the node counts as 0, except for a minimum or a maximum. */
struct spread {
    int64_t min;
    int64_t max;
    double sum;
    uint32_t count;
    /* The first ranks that have those values, as indexes into the list. */
    uint32_t lowest;
    uint32_t highest;
};

struct ranks {
    TABLE_OF(struct rank);
    /* Rank by rank, and within each by rising ordinal. */
    TABLE_OF(struct rank_device) devices;
    /* One for each node. */
    struct spread *spreads;
};

/* Reads the run's files again. Free the ranks whether or not this succeeds. */
bool ranks_build(struct ranks *ranks, struct run *run, const struct tree *tree, uint32_t metric,
                 struct cct_error *error);
void ranks_free(struct ranks *ranks);

static inline double spread_mean(const struct spread *spread)
{
    return spread->count ? spread->sum / spread->count : 0;
}

/* How far the maximum lies above the mean, as a share of the mean. */
static inline double spread_imbalance(const struct spread *spread)
{
    return spread_mean(spread) > 0 ? (double)spread->max / spread_mean(spread) - 1 : 0;
}

/* The rank that is furthest from the mean, or 0 if all are equal. */
static inline uint32_t spread_outlier(const struct spread *spread)
{
    if (spread->min == spread->max)
        return 0;
    bool is_low =
        spread_mean(spread) - (double)spread->min > (double)spread->max - spread_mean(spread);
    return is_low ? spread->lowest : spread->highest;
}

#endif
