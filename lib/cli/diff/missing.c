/* Lists every way in which a total can be too low without the program having done less. */
#include "lib/cli/diff/missing.h"

#include "lib/analysis/process/processes.h"
#include "lib/analysis/run/devices.h"
#include "lib/analysis/util/selection.h"

#define OLDER_GPUCCT "was recorded by an older gpucct, without this metric"

static bool has_rank_between(const struct run *run, int64_t first, int64_t last)
{
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        if (run->process_list.at[i].rank >= first && run->process_list.at[i].rank <= last)
            return true;
    }
    return false;
}

static bool has_chosen_ranks(const struct run *run)
{
    const char *list = run->options.ranks;
    for (int64_t first, last; list && selection_next(&list, &first, &last);) {
        if (!has_rank_between(run, first, last))
            return false;
    }
    return true;
}

struct thread_list {
    TABLE_OF(struct { uint32_t slot; });
};

static bool list_threads(const struct process_view *view, void *data, struct cct_error *error)
{
    struct thread_list *threads = data;
    for (uint32_t row = 1; row < view->profile->counts[CCT_ROWS]; row++) {
        uint32_t slot = process_thread(view, row);
        if (slot != CCT_NO_THREAD && !table_add(&threads->table, &slot))
            return cct_fail(error, "out of memory");
    }
    return true;
}

static bool has_thread_between(const struct thread_list *threads, int64_t first, int64_t last)
{
    for (uint32_t i = 1; i < threads->count; i++) {
        if (threads->at[i].slot >= first && threads->at[i].slot <= last)
            return true;
    }
    return false;
}

const char *missing_threads(struct run *run)
{
    const char *list = run->options.threads;
    struct thread_list threads = {0};
    struct cct_error error;
    const char *missing = NULL;
    if (list &&
        !(TABLE_INIT(threads, slot) && processes_visit(run, list_threads, &threads, &error)))
        missing = "could not be read again for its threads";
    for (int64_t first, last; list && !missing && selection_next(&list, &first, &last);) {
        if (!has_thread_between(&threads, first, last))
            missing = "lacks a thread that --thread names";
    }
    table_free(&threads.table);
    return missing;
}

static const char *missing_from_all(const struct run *run, const struct run *other)
{
    if (!run_is_complete(run))
        return "is incomplete";
    if (!has_chosen_ranks(run))
        return "lacks a rank that --rank names";
    if (run->losses[CCT_LOSS_SOURCE_FAILURES] || run->gaps.count > 1)
        return "was not all recorded";
    if (run->losses[CCT_LOSS_DROPPED] || run->losses[CCT_LOSS_DROPPED_RECORDS])
        return "has dropped operations or records";
    if (run->losses[CCT_LOSS_UNKNOWN_CALLBACKS])
        return "has callbacks that gpucct does not know";
    if (run->losses[CCT_LOSS_UNATTRIBUTED] && run->options.threads)
        return "has operations whose thread is not known";
    if (run->was_paused && !other->was_paused)
        return "was paused, and the other was not";
    return run->has_values ? NULL : "recorded nothing";
}

/* How many of a leaf's operations have a part in the device time `metric`. */
static int64_t expected_times(const int64_t values[CCT_METRIC_COUNT], uint32_t metric)
{
    switch (metric) {
    case CCT_M_KERNEL_NS:
    case CCT_M_KERNEL_MIN_NS:
    case CCT_M_KERNEL_MAX_NS:
        return values[CCT_M_LAUNCHES];
    case CCT_M_COPY_NS:
        return values[CCT_M_COPIES];
    case CCT_M_MEMSET_NS:
        return values[CCT_M_MEMSETS];
    case CCT_M_MAP_NS:
        return values[CCT_M_MAPS] ? values[CCT_M_MAPS] : values[CCT_M_UNMAPS];
    default:
        return 0;
    }
}

/* CUDA's driver carries out many fills with no record, so they are in no run's device time. */
static int64_t expected_device_times(const struct run *run, const int64_t values[CCT_METRIC_COUNT])
{
    bool fills_have_records = !devices_have_cuda(run);
    return values[CCT_M_LAUNCHES] + values[CCT_M_COPIES] + expected_times(values, CCT_M_MAP_NS) +
           (fills_have_records ? values[CCT_M_MEMSETS] : 0);
}

/* A copy without its time takes nothing from the time of the kernels. */
static bool lacks_times(const struct run *run, uint32_t metric)
{
    if (!cct_metric_needs_device_times(metric) || (!run->untimed && !run->timing.has_timeless))
        return false;
    bool is_of_all = metric == CCT_M_DEVICE_NS || metric == CCT_M_TIMED_OPERATIONS;
    bool lacks = is_of_all && run->timing.has_timeless;
    for (uint32_t leaf = 1; !lacks && leaf < run->leaves.count; leaf++) {
        int64_t values[CCT_METRIC_COUNT];
        run_leaf_metrics(run, leaf, values);
        int64_t due =
            is_of_all ? expected_device_times(run, values) : expected_times(values, metric);
        lacks = due > values[CCT_M_TIMED_OPERATIONS];
    }
    return lacks;
}

/* An older profile does not say so, and shows it only by what it has. */
static bool has_unified_memory(const struct run *run)
{
    return run->has_unified_memory || run_total(run, CCT_M_MIGRATIONS) ||
           run_total(run, CCT_M_GPU_FAULTS) || run_total(run, CCT_M_CPU_FAULTS);
}

/* Every operation has a part in busy and idle time. */
static const char *missing_from_sweep(const struct run *run)
{
    if (run->losses[CCT_LOSS_LATE_RECORDS])
        return "has device records that came too late for busy and idle time";
    return lacks_times(run, CCT_M_DEVICE_NS) ? "has operations without a device time" : NULL;
}

static const char *missing_from_builtin(const struct run *run, uint32_t metric)
{
    if (run->metrics.at[metric].is_too_new)
        return OLDER_GPUCCT;
    if (metric == CCT_M_MARKS || metric == CCT_M_RANGES || metric == CCT_M_RANGE_NS)
        return run->losses[CCT_LOSS_RANGE_ERRORS] ? "has NVTX calls that were not recorded" : NULL;
    if (run_total(run, CCT_M_OPERATIONS) == 0)
        return "recorded no GPU call";
    if (metric == CCT_M_BUSY_NS || metric_is_of_gaps(metric))
        return missing_from_sweep(run);
    switch (metric) {
    case CCT_M_MIGRATIONS:
    case CCT_M_MIGRATION_NS:
    case CCT_M_MIGRATION_BYTES:
    case CCT_M_GPU_FAULTS:
    case CCT_M_CPU_FAULTS:
        return has_unified_memory(run) ? NULL : "was recorded without --unified-memory";
    case CCT_M_DRIVER_EVENTS:
    case CCT_M_DRIVER_EVENT_BYTES:
        return run->timing.has_timeless ? NULL : "was recorded without --cuda sanitizer";
    case CCT_M_DEVICE_PEAK_BYTES:
        return run_total(run, metric) || !run_total(run, CCT_M_PEAK_BYTES)
                   ? NULL
                   : "has its memory on no known device";
    default:
        return lacks_times(run, metric) ? "has operations without a device time" : NULL;
    }
}

const char *missing_data(const struct run *run, const struct run *other, const char *metric)
{
    uint32_t id = run_metric(run, metric);
    const struct run_metric *own = &run->metrics.at[id];
    const char *missing = missing_from_all(run, other);
    if (missing)
        return missing;
    if (!id)
        return "does not have this metric";
    if (id < CCT_METRIC_COUNT)
        return missing_from_builtin(run, id);
    return own->total && own->total == cct_empty_value(own->combine) ? "has no value of this metric"
                                                                     : NULL;
}

const char *missing_wall_time(const struct run *run, const struct run *other)
{
    const char *missing = missing_from_all(run, other);
    return missing || !run->wall.is_lower_bound ? missing : OLDER_GPUCCT;
}

/* A process that dies before its first GPU call leaves no file, and no other sign. */
const char *missing_since(const struct run *new, const struct run *old)
{
    if (new->processes < old->processes)
        return "has fewer processes";
    if (!devices_have_cuda(new) && devices_have_cuda(old))
        return "used no CUDA device, and the old one did";
    return NULL;
}
