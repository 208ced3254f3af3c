/* Ranges' own counts and durations on the host, which unlike a metric leave out the inner ranges'.
 */
#ifndef ANALYSIS_RUN_RANGE_TIMES_H
#define ANALYSIS_RUN_RANGE_TIMES_H

#include "lib/analysis/run/run.h"

#include <string.h>

/* Such a leaf has a set of ranges' two metrics, and no call path. */
static inline bool leaf_is_range(const struct run_leaf *leaf)
{
    return strcmp(leaf->placeholder, CCT_RANGE_PLACEHOLDER) == 0;
}

/* A step of loading, for any row with values and its leaf. */
void range_times_merge(struct run *run, uint32_t leaf, const struct cct_profile *profile,
                       const struct cct_row *row);

/*
 * For each range that views show, the time of the leaves that have a node in `leaf_nodes`. The
 * caller frees them; NULL when memory is short.
 */
struct range_time *range_times_shown(const struct run *run, const uint32_t *leaf_nodes);

/* A pushed range's time is part of that of a pushed one around it. A started one may outlast it. */
static inline bool range_lies_within(const struct run_range *inner, const struct run_range *outer)
{
    return inner->kind == CCT_PUSHED_RANGE && outer->kind == CCT_PUSHED_RANGE;
}

void range_time_add(struct range_time *total, const struct range_time *part);

/* 0 if no range has its time yet. */
int64_t range_time_mean(const struct range_time *time);

#endif
