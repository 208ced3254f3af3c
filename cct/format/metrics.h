/* The built-in metrics, the kinds of operation, and which metrics each kind's rows hold. */
#ifndef CCT_FORMAT_METRICS_H
#define CCT_FORMAT_METRICS_H

#include "cct/format/format.h"

#include <stdbool.h>

/* A new one's name must start with "gpu_": programs may have taken any other for their own. */
enum cct_metric_id {
    CCT_NO_METRIC,
    CCT_M_LAUNCHES,
    CCT_M_KERNEL_NS,
    CCT_M_KERNEL_MIN_NS,
    CCT_M_KERNEL_MAX_NS,
    CCT_M_GRAPH_LAUNCHES,
    CCT_M_GRAPH_NODES,
    CCT_M_COPIES,
    CCT_M_COPY_NS,
    CCT_M_COPY_BYTES,
    CCT_M_H2D_BYTES,
    CCT_M_D2H_BYTES,
    CCT_M_D2D_BYTES,
    CCT_M_H2H_BYTES,
    CCT_M_P2P_BYTES,
    CCT_M_MEMSETS,
    CCT_M_MEMSET_NS,
    CCT_M_MEMSET_BYTES,
    CCT_M_ALLOCS,
    CCT_M_ALLOC_BYTES,
    CCT_M_FREES,
    CCT_M_LIVE_BYTES,
    CCT_M_PEAK_BYTES,
    CCT_M_DEVICE_PEAK_BYTES,
    CCT_M_PINNED_ALLOCS,
    CCT_M_PINNED_ALLOC_BYTES,
    CCT_M_PINNED_FREES,
    CCT_M_PINNED_LIVE_BYTES,
    CCT_M_PINNED_PEAK_BYTES,
    CCT_M_REALLOCS,
    CCT_M_SUBALLOCS,
    CCT_M_SUBALLOC_BYTES,
    CCT_M_SUBALLOC_FREES,
    CCT_M_SUBALLOC_LIVE_BYTES,
    CCT_M_SUBALLOC_PEAK_BYTES,
    CCT_M_MAPS,
    CCT_M_UNMAPS,
    CCT_M_MAP_NS,
    CCT_M_MAP_BYTES,
    CCT_M_HOST_PTR_COPIES,
    CCT_M_HOST_PTR_BYTES,
    CCT_M_PREFETCHES,
    CCT_M_PREFETCH_BYTES,
    CCT_M_MIGRATIONS,
    CCT_M_MIGRATION_NS,
    CCT_M_MIGRATION_BYTES,
    CCT_M_GPU_FAULTS,
    CCT_M_CPU_FAULTS,
    CCT_M_SYNCS,
    CCT_M_SYNC_NS,
    CCT_M_API_NS,
    CCT_M_FAILED_CALLS,
    CCT_M_FAILED_ALLOCS,
    CCT_M_FAILED_ALLOC_MAX_BYTES,
    CCT_M_DRIVER_EVENTS,
    CCT_M_DRIVER_EVENT_BYTES,
    CCT_M_MARKS,
    CCT_M_TIMED_OPERATIONS,
    /* No row holds the rest. Readers add them up from the others' flags and the rows' traits. */
    CCT_M_OPERATIONS,
    CCT_M_DEVICE_NS,
    CCT_M_PAGEABLE_COPIES,
    CCT_M_PAGEABLE_BYTES,
    CCT_M_CHAINED_LAUNCHES,
    CCT_METRIC_COUNT,
};

struct cct_metric_info {
    const char *name;
    const char *description;
    enum cct_unit unit;
    enum cct_combine combine;
    uint32_t flags;
};

extern const struct cct_metric_info cct_builtin_metrics[CCT_METRIC_COUNT];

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

/* Whether a source without device times lacks this metric. */
bool cct_metric_needs_device_times(uint32_t id);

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
