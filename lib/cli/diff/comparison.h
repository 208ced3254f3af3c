/* Two runs side by side: each metric's totals, and its values for each matched path. */
#ifndef CLI_DIFF_COMPARISON_H
#define CLI_DIFF_COMPARISON_H

#include "lib/analysis/views/matching.h"
#include "lib/cli/reading/fold_options.h"

#define WALL_METRIC "wall_ns"

struct compared_metric {
    /* The built-in metrics are at their own ids. */
    const char *name;
    enum cct_unit unit;
    bool is_exact;
    bool is_absent;
    int64_t totals[SIDES];
    /* One for each match; NULL where the run has no value. */
    int64_t *values[SIDES];
};

struct comparison {
    struct tree trees[SIDES];
    struct matching matching;
    TABLE_OF(struct compared_metric) metrics;
    /* One for each match. */
    bool *in_focus;
    /* The wall time has only totals. It is 0 if the program has a metric of that name. */
    uint32_t wall_metric;
};

/* Explains a failure. It must not be moved; free it either way. */
bool comparison_build(struct comparison *comparison, const struct tree *const paths[SIDES],
                      struct fold_options *fold);
void comparison_free(struct comparison *comparison);

/* The index of the metric with this name, or 0. */
uint32_t comparison_metric(const struct comparison *comparison, const char *name);

/* Whether the binary of one of the run's frames is gone or rebuilt. */
bool has_lost_names(const struct run *run);

static inline int64_t compared_value(const struct compared_metric *metric, enum side side,
                                     uint32_t match)
{
    return metric->values[side] ? shown_value(metric->values[side][match]) : 0;
}

/* It wraps, as sums do. */
static inline int64_t difference(int64_t old, int64_t new)
{
    return (int64_t)((uint64_t) new - (uint64_t)old);
}

static inline int64_t magnitude(int64_t value)
{
    if (value == INT64_MIN)
        return INT64_MAX;
    return value < 0 ? -value : value;
}

static inline bool metric_ranks_paths(const struct compared_metric *metric)
{
    return metric->is_exact && !metric->is_absent;
}

/* A weight by which changes of counts and bytes can be compared: their share of their total. */
int64_t share_of_total(const struct compared_metric *metric, int64_t change);

/* The indexes whose weight is not 0, heaviest first, and then a 0. It frees `weights`, or takes
 * NULL. */
uint32_t *order_of_weighted(uint32_t count, int64_t *weights);

static inline int64_t compared_change(const struct compared_metric *metric, uint32_t match)
{
    return difference(compared_value(metric, OLD, match), compared_value(metric, NEW, match));
}

/* The side whose paths stand for a match. */
static inline enum side shown_side(const struct match *match)
{
    return match->paths[NEW] ? NEW : OLD;
}

/* "new", "gone", "moved" or "changed". */
const char *match_status(const struct match *match);

/*
 * The matches in focus that differ in `metric`, or for 0 in any count, size or path, by falling
 * size of the change, and then a 0. The caller frees them; NULL when memory is short.
 */
uint32_t *comparison_changes(const struct comparison *comparison, uint32_t metric,
                             bool only_growth);

#endif
