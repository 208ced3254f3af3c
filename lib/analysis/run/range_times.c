/* Takes the durations from the slots that hold no metric, and adds them up as ranges are folded. */
#include "lib/analysis/run/range_times.h"

#include <stdlib.h>

void range_time_add(struct range_time *total, const struct range_time *part)
{
    combine_into(&total->count, CCT_SUM, part->count);
    combine_into(&total->ns, CCT_SUM, part->ns);
    combine_into(&total->open, CCT_SUM, part->open);
    combine_into(&total->untimed, CCT_SUM, part->untimed);
}

int64_t range_time_mean(const struct range_time *time)
{
    bool has_timed = time->untimed >= 0 && time->count > time->untimed;
    return has_timed ? time->ns / (time->count - time->untimed) : 0;
}

void range_times_merge(struct run *run, uint32_t leaf, const struct cct_profile *profile,
                       const struct cct_row *row)
{
    uint32_t counted = profile->layouts[row->layout].metrics[CCT_SLOT_RANGES];
    uint32_t range = run->leaves.at[leaf].ranges;
    if (!range || !counted || counted != profile->builtins[CCT_M_RANGES])
        return;
    int64_t open = row->slots[CCT_SLOT_OPEN_RANGES];
    range_time_add(&run->ranges.at[range].time,
                   &(struct range_time){row->slots[CCT_SLOT_RANGES],
                                        row->slots[CCT_SLOT_DURATION_NS], open,
                                        profile->header.finished ? 0 : open});
}

/* As when a loop leaves a range open, and views show it once. */
static bool is_shown_as_outer(const struct run_range *ranges, const bool *is_taken, uint32_t range)
{
    for (uint32_t at = ranges[range].parent; at; at = ranges[at].parent) {
        if (is_taken[at] && ranges[at].shown == ranges[range].shown &&
            range_lies_within(&ranges[range], &ranges[at]))
            return true;
    }
    return false;
}

struct range_time *range_times_shown(const struct run *run, const uint32_t *leaf_nodes)
{
    const struct run_range *ranges = run->ranges.at;
    bool *is_taken = calloc(run->ranges.count, sizeof *is_taken);
    struct range_time *times = is_taken ? calloc(run->ranges.count, sizeof *times) : NULL;
    for (uint32_t i = 1; times && i < run->leaves.count; i++) {
        const struct run_leaf *leaf = &run->leaves.at[i];
        if (leaf_nodes[i] && leaf_is_range(leaf) && ranges[leaf->ranges].time.count)
            is_taken[leaf->ranges] = true;
    }
    for (uint32_t i = 1; times && i < run->ranges.count; i++) {
        if (!is_taken[i])
            continue;
        struct range_time time = ranges[i].time;
        time.ns = is_shown_as_outer(ranges, is_taken, i) ? 0 : time.ns;
        range_time_add(&times[ranges[i].shown], &time);
    }
    free(is_taken);
    return times;
}
