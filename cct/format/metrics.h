/* The built-in metrics, the kinds of operation, and which metrics each kind's rows hold. */
#ifndef CCT_FORMAT_METRICS_H
#define CCT_FORMAT_METRICS_H

#include "cct/format/format.h"

#include <stdbool.h>

enum cct_metric_id {
    CCT_NO_METRIC,
#define METRIC(id, ...) id,
#include "cct/format/metric_table.h"
#undef METRIC
    CCT_METRIC_COUNT,
};

struct cct_metric_info {
    const char *name;
    const char *description;
    enum cct_unit unit;
    enum cct_combine combine;
    uint32_t flags;
    /* Not stored in profiles. A source without device times lacks the metric. */
    bool needs_device_times;
};

extern const struct cct_metric_info cct_builtin_metrics[CCT_METRIC_COUNT];

/* Such a metric measures the gaps between operations, so missing work makes it too high. */
static inline bool metric_is_of_gaps(uint32_t metric)
{
    return metric == CCT_M_IDLE_NS || metric == CCT_M_HOST_LATE_NS ||
           metric == CCT_M_IDLE_COMPILE_NS || metric == CCT_M_GAPS;
}

enum cct_kind {
    CCT_KERNEL,
    CCT_GRAPH,
    CCT_GRAPH_NODE,
    CCT_COPY_H2D,
    CCT_COPY_D2H,
    CCT_COPY_D2D,
    CCT_COPY_H2H,
    CCT_COPY_P2P,
    CCT_MEMSET,
    CCT_ALLOC,
    CCT_FREE,
    CCT_PINNED_ALLOC,
    CCT_PINNED_FREE,
    CCT_SUBALLOC,
    CCT_SUBALLOC_FREE,
    CCT_MAP,
    CCT_UNMAP,
    CCT_HOST_PTR_COPY,
    CCT_PREFETCH,
    CCT_MIGRATION_IN,
    CCT_MIGRATION_OUT,
    CCT_MIGRATION_PEER,
    CCT_GPU_FAULT,
    CCT_CPU_FAULT,
    CCT_SYNC,
    CCT_COMPILE,
    CCT_FAILED,
    CCT_FAILED_ALLOC,
    /* Has no placeholder of its own: each event brings one. */
    CCT_DRIVER_EVENT,
    CCT_MARK,
    CCT_KIND_COUNT,
};

/* Where built-in rows keep their values. Which of the last four apply depends on the kind. */
enum cct_slot {
    CCT_SLOT_COUNT = 0,
    CCT_SLOT_API_NS = 1,
    CCT_SLOT_BYTES = 2,
    CCT_SLOT_DIRECTION_BYTES = 3,
    CCT_SLOT_DEVICE_NS = 4,
    CCT_SLOT_TIMED = 5,

    CCT_SLOT_MIN_NS = 2,
    CCT_SLOT_MAX_NS = 3,

    CCT_SLOT_WAIT_NS = 2,

    CCT_SLOT_LARGEST_FAILED = 2,
    CCT_SLOT_FAILED_ALLOCS = 3,

    CCT_SLOT_LEVEL = 3,
    CCT_SLOT_PEAK_SHARE = 4,
    CCT_SLOT_EPOCH = 5,
};

/* Stands, in the root, for the work of calls that were made during a pause. */
#define CCT_UNRECORDED_PLACEHOLDER "<unrecorded gpu work>"

/* An operation's busy time, and the gaps that it ended, have rows of their own. */
enum cct_busy_slot {
    CCT_SLOT_BUSY_NS,
    CCT_SLOT_GAPS,
    CCT_SLOT_IDLE_NS,
    CCT_SLOT_HOST_LATE_NS,
    CCT_SLOT_IDLE_COMPILE_NS,
};

/* So has each set of ranges, in its thread's root. The last two are no metrics: they do not add up.
 */
#define CCT_RANGE_PLACEHOLDER "<nvtx range>"
enum cct_range_slot {
    CCT_SLOT_RANGES,
    /* The time in which no further range was open. */
    CCT_SLOT_INNERMOST_NS,
    /* From the opening to the closing of those that were counted here. */
    CCT_SLOT_DURATION_NS,
    CCT_SLOT_OPEN_RANGES,
    CCT_RANGE_SLOTS,
};

enum cct_gauge_id {
    CCT_NO_GAUGE,
    CCT_DEVICE_MEMORY,
    CCT_PINNED_MEMORY,
    CCT_SUBALLOCATED_MEMORY,
    CCT_GAUGE_COUNT,
};

struct cct_kind_info {
    const char *placeholder;
    struct cct_layout layout;
};

extern const struct cct_kind_info cct_kinds[CCT_KIND_COUNT];

static inline bool cct_kind_is_copy(enum cct_kind kind)
{
    return kind >= CCT_COPY_H2D && kind <= CCT_COPY_P2P;
}

/* `id` may be that of one of the program's own metrics. */
static inline bool cct_metric_needs_device_times(uint32_t id)
{
    return id < CCT_METRIC_COUNT && cct_builtin_metrics[id].needs_device_times;
}

/* What a metric of this sort holds before any value reaches it. */
static inline int64_t cct_empty_value(enum cct_combine combine)
{
    if (combine == CCT_MIN)
        return CCT_EMPTY_MIN;
    return combine == CCT_MAX ? CCT_EMPTY_MAX : 0;
}

/* A sum wraps, so that a damaged value is wrong and no worse. */
static inline void combine_into(int64_t *total, enum cct_combine combine, int64_t value)
{
    if (combine == CCT_MIN)
        *total = value < *total ? value : *total;
    else if (combine == CCT_MAX)
        *total = value > *total ? value : *total;
    else
        *total = (int64_t)((uint64_t)*total + (uint64_t)value);
}

static inline int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_difference(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

/* A minimum or maximum of nothing is shown as 0. */
static inline int64_t shown_value(int64_t value)
{
    return value == CCT_EMPTY_MIN || value == CCT_EMPTY_MAX ? 0 : value;
}

/* Arithmetic on a damaged file's values can give any number, which a plain cast may not take. */
static inline int64_t nearest_value(double number)
{
    const double limit = 9e18;
    return (int64_t)(number > limit ? limit : number > -limit ? number : -limit);
}

#endif
