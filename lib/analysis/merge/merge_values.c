/* Combines a profile's rows, peaks and losses with the run's. */
#include "lib/analysis/merge/merge.h"

#include "lib/analysis/run/device_memory.h"
#include "lib/analysis/run/failures.h"
#include "lib/analysis/run/kernels.h"
#include "lib/analysis/run/range_times.h"
#include "lib/analysis/run/wall_time.h"
#include "lib/analysis/run/windows.h"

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

/* Where a row's values go, beside the run's totals. Each index may be 0. */
struct destination {
    struct sample_cursor cursor;
    uint32_t device;
    uint32_t device_memory;
};

static struct destination destination_of(struct merge *merge, const struct cct_row *row)
{
    const struct cct_profile *profile = merge->profile;
    const struct decoded_attributes *decoded = &merge->attributes.at[row->attributes];
    struct destination to = {.cursor.leaf = merge->is_digest ? 0 : reach_leaf(merge, row),
                             .device = merge_device(merge, decoded->api, decoded->device)};
    if (to.cursor.leaf && merge->run->options.with_sites &&
        device_memory_is_in(profile, &profile->layouts[row->layout]))
        to.device_memory = device_memory_place(merge->run, to.cursor.leaf, to.device);
    return to;
}

static void add_value(struct run *run, struct destination *to, uint32_t id, int64_t value)
{
    struct run_metric *metric = &run->metrics.at[id];
    enum cct_combine combine = metric->combine;
    combine_into(&metric->total, combine, value);
    if (to->cursor.leaf && run_keeps_samples_of(run, id))
        run_add_sample(run, &to->cursor, id, value);
    if (to->device && id < CCT_METRIC_COUNT)
        combine_into(&run->devices.at[to->device].values[id], combine, value);
    if (to->device_memory)
        device_memory_add(&run->device_memory.at[to->device_memory], id, value);
}

static void add_error(struct run *run, const char *name, int64_t calls)
{
    uint32_t index = name[0] ? table_add(&run->errors.table, &(struct run_error){name, 0}) : 0;
    if (index)
        combine_into(&run->errors.at[index].calls, CCT_SUM, calls);
}

/* What lasts from one of a profile's rows to the next. */
struct row_pass {
    bool with_samples;
    struct cct_row_metrics last;
    /* The operations that await a device time, less those that have one. It may wrap. */
    uint64_t untimed;
    uint64_t untimed_fills;
    int64_t blocked_ns;
};

static void merge_row(struct merge *merge, const struct cct_row *row, struct row_pass *pass)
{
    struct run *run = merge->run;
    const struct cct_profile *profile = merge->profile;
    struct cct_value values[CCT_MAX_ROW_METRICS];
    int count = cct_row_values(profile, row, &pass->last, values);
    bool is_timeless = cct_row_is_timeless(profile, row);
    /* A row that has counted nothing awaits no time, but still shows what its source is. */
    if (is_timeless || row->slots[CCT_SLOT_COUNT])
        cct_timing_add(&run->timing, profile, row);
    merge->has_empty_rows |= count == 0;
    if (count == 0)
        return;
    run->has_values = true;
    struct destination to =
        pass->with_samples ? destination_of(merge, row) : (struct destination){0};
    range_times_merge(run, to.cursor.leaf, profile, row);
    bool is_overflow = cct_frame_kind(profile->frames[row->context]) == CCT_FRAME_OVERFLOW;
    uint64_t untimed_before = pass->untimed;
    for (const struct cct_value *at = values; at < values + count; at++) {
        uint32_t id = merge->metrics.at[at->metric];
        add_value(run, &to, id, at->value);
        if (!is_timeless && (profile->metrics[at->metric].flags & CCT_AWAITS_TIME))
            pass->untimed += (uint64_t)at->value;
        if (id == CCT_M_TIMED_OPERATIONS)
            pass->untimed -= (uint64_t)at->value;
        if (is_overflow && id == CCT_M_OPERATIONS)
            run->overflowed += (uint64_t)at->value;
        if (id == CCT_M_FAILED_CALLS || id == CCT_M_COMPILES)
            add_error(run, merge->operations.at[row->operation].error, at->value);
        if (id == CCT_M_BLOCKED_NS)
            combine_into(&pass->blocked_ns, CCT_SUM, at->value);
    }
    if (profile->layouts[row->layout].metrics[CCT_SLOT_COUNT] == profile->builtins[CCT_M_MEMSETS])
        pass->untimed_fills += pass->untimed - untimed_before;
}

/* A profile without rows lacks nothing, and may have been killed before it declared its metrics. */
static void note_missing_metrics(struct run *run, const struct cct_profile *profile)
{
    bool is_old = false;
    for (uint32_t id = CCT_M_BUSY_NS; profile->counts[CCT_ROWS] > 1 && id < CCT_METRIC_COUNT;
         id++) {
        run->metrics.at[id].is_too_new |= !profile->builtins[id];
        is_old |= !profile->builtins[id];
    }
    run->old_processes += is_old;
}

void merge_process(struct run *run, struct cct_place place, const struct cct_profile *profile)
{
    struct run_process process = {
        {pool_raw(&run->strings, place.path), place.offset},
        pool_text(&run->strings, cct_profile_property(profile, "run")),
        pool_format(&run->strings, "%s %s", cct_profile_property(profile, "run"),
                    cct_profile_property(profile, "launch")),
        pool_text(&run->strings, cct_profile_property(profile, "host")),
        profile->header.pid,
        profile->header.rank,
        profile->header.finished,
        (uint32_t)strtoul(cct_profile_property(profile, "copy_period_ms"), NULL, 10),
        pool_text(&run->strings, cct_profile_property(profile, "staging_file")),
        .time = wall_time_of(profile)};
    if (!table_add(&run->process_list.table, &process))
        return;
    if (run->processes++ == 0)
        run->command = pool_text(&run->strings, cct_profile_property(profile, "command"));
    run->unfinished += !profile->header.finished;
    for (int loss = 0; loss < CCT_LOSS_COUNT; loss++)
        run->losses[loss] += profile->header.losses[loss];
    note_missing_metrics(run, profile);
    failures_merge(run, profile);
    run->has_unified_memory |= cct_profile_property(profile, "unified_memory")[0] != '\0';
    windows_merge(run, profile);
}

static const char *name_kernel(const void *merge, cct_string stored)
{
    return merge_kernel_name(merge, stored);
}

/* After the rows, which have brought in the contexts of the chosen threads. */
static void merge_creations(struct merge *merge)
{
    if (merge->only_finds)
        return;
    for (uint32_t i = 1; i < merge->profile->counts[CCT_CREATIONS]; i++) {
        const struct cct_creation *stored = &merge->profile->creations[i];
        uint32_t context = merge->contexts.at[stored->context];
        if (context)
            table_add(&merge->run->creations.table,
                      &(struct run_creation){context, merge_context(merge, stored->creator)});
    }
}

void merge_values(struct merge *merge, struct cct_place place, bool with_samples)
{
    struct row_pass pass = {.with_samples = with_samples};
    for (uint32_t i = 1; i < merge->profile->counts[CCT_ROWS]; i++) {
        if (merge_selects(merge, &merge->profile->rows[i]))
            merge_row(merge, &merge->profile->rows[i], &pass);
    }
    if ((int64_t)pass.untimed > 0)
        merge->run->untimed += pass.untimed;
    if ((int64_t)pass.untimed_fills > 0)
        merge->run->untimed_fills += pass.untimed_fills;
    merge_other_devices(merge);
    merge_creations(merge);
    /* Configurations are not kept by thread. */
    if (!merge->run->options.threads)
        kernels_merge(merge->run, merge->profile, (struct kernel_namer){name_kernel, merge});
    uint32_t index = merge->run->process_list.count;
    merge_process(merge->run, place, merge->profile);
    if (index < merge->run->process_list.count) {
        merge_times(merge, &merge->run->process_list.at[index].time);
        merge->run->process_list.at[index].blocked_ns = pass.blocked_ns;
    }
}
