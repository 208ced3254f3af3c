/* Which call paths of one run are which of another, though the program was rebuilt between. */
#ifndef ANALYSIS_VIEWS_MATCHING_H
#define ANALYSIS_VIEWS_MATCHING_H

#include "lib/analysis/views/path_keys.h"

/* Usually one path of each run. A new or vanished path is alone; lookalikes are together. */
struct match {
    /* On each side, how many paths it has, and the node at which the first ends. */
    uint32_t paths[SIDES];
    uint32_t first[SIDES];
    /* Names were missing, so only the GPU call, the operation and the kernel are known to agree. */
    bool by_operation;
    /* The paths differ, as after a renaming, but the operation and all counts and sizes agree. */
    bool has_moved;
};

/* Its `match` is 0 unless a path ends at the node. */
struct path_end {
    uint32_t match;
    /* The node of the match's next path on this side, or 0. */
    uint32_t next;
    uint32_t frames;
    uint64_t operation;
    /* A hash of all its counts and sizes. */
    uint64_t counts;
    bool is_reached;
};

struct matching {
    const struct tree *trees;
    TABLE_OF(struct match) matches;
    /* One of each for each node. */
    struct path_end *ends[SIDES];
    struct path_key *keys[SIDES];
};

/* Whether a path that does the same work has the same value, whenever and after whatever it runs.
 */
static inline bool metric_is_exact(const struct run *run, uint32_t metric)
{
    return run->metrics.at[metric].unit != CCT_UNIT_NANOSECONDS &&
           metric != CCT_M_TIMED_OPERATIONS && metric != CCT_M_GAPS &&
           metric != CCT_M_CHAINED_LAUNCHES;
}

/* Free the matching whether or not this succeeds. */
bool matching_build(struct matching *matching, const struct tree trees[SIDES]);
void matching_free(struct matching *matching);

#endif
