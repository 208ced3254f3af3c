/* Combines a profile's rows, peaks and losses with the run's. */
#include "lib/analysis/merge/merge.h"

#include "cct/read/row_metrics.h"
#include "lib/analysis/run/device_memory.h"
#include "lib/analysis/run/failures.h"
#include "lib/analysis/run/kernels.h"

#include <stdlib.h>

/* The process itself joins the run after its rows. */
static uint32_t reach_leaf(struct merge *merge, const struct cct_row *row)
{
    uint32_t index = merge_leaf(merge, row);
    struct run_leaf *leaf = &merge->run->leaves.at[index];
    leaf->processes += leaf->last_process != merge->run->process_list.count;
    leaf->last_process = merge->run->process_list.count;
    return index;
}

/* Where a row's values go, beside the run's totals. The two indexes may be 0. */
struct destination {
    struct sample_cursor cursor;
    uint32_t device;
    uint32_t device_memory;
};

static struct destination destination_of(struct merge *merge, const struct cct_row *row)
{
    const struct cct_profile *profile = merge->profile;
    struct destination to = {
        .cursor.leaf = reach_leaf(merge, row),
        .device = merge_device(merge, CCT_CUDA, merge->facets.at[row->attributes].device)};
    if (merge->run->options.with_sites &&
        device_memory_is_in(profile, &profile->layouts[row->layout]))
        to.device_memory = device_memory_place(merge->run, to.cursor.leaf, to.device);
    return to;
}

static void add_value(struct run *run, struct destination *to, uint32_t metric, int64_t value)
{
    if (!run->options.is_brief || metric == CCT_M_DEVICE_NS || metric == CCT_M_OPERATIONS)
        run_add_sample(run, &to->cursor, metric, value);
    if (to->device && metric < CCT_METRIC_COUNT)
        combine_into(&run->devices.at[to->device].values[metric], run->metrics.at[metric].combine,
                     value);
    if (to->device_memory)
        device_memory_add(&run->device_memory.at[to->device_memory], metric, value);
}

/* What one process's rows say of the operations that have no time, or no path of their own. */
static void count_losses(const struct merge *merge, const struct cct_row *row,
                         struct cct_value value, int64_t *awaiting_time)
{
    const struct cct_profile *profile = merge->profile;
    if ((profile->metrics[value.metric].flags & CCT_AWAITS_TIME) &&
        !cct_row_is_timeless(profile, row))
        combine_into(awaiting_time, CCT_SUM, value.value);
    if (value.metric == profile->builtins[CCT_M_TIMED_OPERATIONS])
        combine_into(awaiting_time, CCT_SUM, (int64_t)(0 - (uint64_t)value.value));
    if (value.metric == profile->builtins[CCT_M_OPERATIONS] &&
        cct_frame_kind(profile->frames[row->context]) == CCT_FRAME_OVERFLOW)
        merge->run->overflowed += (uint64_t)value.value;
}

static void merge_row(struct merge *merge, const struct cct_row *row, bool with_samples,
                      int64_t *awaiting_time)
{
    struct run *run = merge->run;
    struct cct_value values[CCT_MAX_ROW_METRICS];
    int count = cct_row_values(merge->profile, row, values);
    /* A row that has counted nothing awaits no time, but still shows what its source is. */
    if (row->slots[CCT_SLOT_COUNT] || cct_row_is_timeless(merge->profile, row))
        cct_timing_add(&run->timing, merge->profile, row);
    if (count == 0)
        return;
    run->has_values = true;
    struct destination to = with_samples ? destination_of(merge, row) : (struct destination){0};
    for (int i = 0; i < count; i++) {
        uint32_t id = merge->metrics.at[values[i].metric];
        combine_into(&run->metrics.at[id].total, run->metrics.at[id].combine, values[i].value);
        if (with_samples)
            add_value(run, &to, id, values[i].value);
        count_losses(merge, row, values[i], awaiting_time);
    }
}

void merge_process(struct run *run, struct cct_place place, const struct cct_profile *profile)
{
    struct run_process process = {
        {pool_raw(&run->strings, place.path), place.offset},
        pool_text(&run->strings, cct_profile_property(profile, "run")),
        pool_text(&run->strings, cct_profile_property(profile, "host")),
        profile->header.pid,
        profile->header.rank,
        profile->header.finished,
        (uint32_t)strtoul(cct_profile_property(profile, "copy_period_ms"), NULL, 10),
        pool_text(&run->strings, cct_profile_property(profile, "staging_file"))};
    if (!table_add(&run->process_list.table, &process))
        return;
    if (run->processes++ == 0)
        run->command = pool_text(&run->strings, cct_profile_property(profile, "command"));
    run->unfinished += !profile->header.finished;
    for (int loss = 0; loss < CCT_LOSS_COUNT; loss++)
        run->losses[loss] += profile->header.losses[loss];
    failures_merge(run, profile);
    run->has_unified_memory |= cct_profile_property(profile, "unified_memory")[0] != '\0';
    bool was_paused = cct_profile_property(profile, "paused")[0] != '\0';
    run->was_paused |= was_paused;
    if (was_paused)
        run_warn(run, pool_text(&run->strings, "the program paused the recording; what it did "
                                               "meanwhile is in no total"));
}

void merge_values(struct merge *merge, struct cct_place place, bool with_samples)
{
    int64_t awaiting_time = 0;
    for (uint32_t i = 1; i < merge->profile->counts[CCT_ROWS]; i++) {
        if (merge_selects(merge, &merge->profile->rows[i]))
            merge_row(merge, &merge->profile->rows[i], with_samples, &awaiting_time);
    }
    if (awaiting_time > 0)
        merge->run->untimed += (uint64_t)awaiting_time;
    merge_other_devices(merge);
    /* Configurations are not kept by thread. */
    if (!merge->run->options.threads)
        kernels_merge(merge->run, merge->profile);
    merge_process(merge->run, place, merge->profile);
}
