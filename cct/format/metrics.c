/* What the sorts of metric mean, and the one table of operation kinds. */
#include "cct/format/metrics.h"

#include <stddef.h>

/* The sorts of metric. CALLS add to `operations`, and a WORK_TIME adds to `device_ns`. */
#define COUNT .unit = CCT_UNIT_COUNT
#define CALLS COUNT, .flags = CCT_COUNTS_OPERATIONS
#define TIMED_CALLS COUNT, .flags = CCT_COUNTS_OPERATIONS | CCT_AWAITS_TIME
#define TIMED_COUNT COUNT, .needs_device_times = true
#define BYTES .unit = CCT_UNIT_BYTES
#define MAX_BYTES BYTES, .combine = CCT_MAX
#define PEAK_BYTES BYTES, .combine = CCT_PEAK_SHARE
#define HOST_TIME .unit = CCT_UNIT_NANOSECONDS
#define DEVICE_TIME(how) .unit = CCT_UNIT_NANOSECONDS, .combine = (how), .needs_device_times = true
#define WORK_TIME DEVICE_TIME(CCT_SUM), .flags = CCT_IS_DEVICE_TIME

const struct cct_metric_info cct_builtin_metrics[CCT_METRIC_COUNT] = {
    [CCT_NO_METRIC] = {"", "", COUNT},
#define METRIC(id, name, description, sort) [id] = {name, description, sort},
#include "cct/format/metric_table.h"
#undef METRIC
};

/* Each list follows enum cct_slot. */
#define KIND(placeholder, count, ...)                                                              \
    {                                                                                              \
        placeholder,                                                                               \
        {                                                                                          \
            .metrics = { count, CCT_M_API_NS, __VA_ARGS__ }                                        \
        }                                                                                          \
    }
#define TIMED_KIND(placeholder, count, bytes, direction, time)                                     \
    KIND(placeholder, count, bytes, direction, time, CCT_M_TIMED_OPERATIONS)
#define COPY_KIND(placeholder, direction)                                                          \
    TIMED_KIND(placeholder, CCT_M_COPIES, CCT_M_COPY_BYTES, direction, CCT_M_COPY_NS)
#define MIGRATION_KIND(placeholder)                                                                \
    KIND(placeholder, CCT_M_MIGRATIONS, CCT_M_MIGRATION_BYTES, 0, CCT_M_MIGRATION_NS)
#define ALLOC_KIND(placeholder, memory, count, bytes, live, peak)                                  \
    {                                                                                              \
        placeholder,                                                                               \
        {                                                                                          \
            .metrics = {count, CCT_M_API_NS, bytes, live, peak}, .gauge = (memory)                 \
        }                                                                                          \
    }

const struct cct_kind_info cct_kinds[CCT_KIND_COUNT] = {
    [CCT_KERNEL] = KIND("<gpu kernel>", CCT_M_LAUNCHES, CCT_M_KERNEL_MIN_NS, CCT_M_KERNEL_MAX_NS,
                        CCT_M_KERNEL_NS, CCT_M_TIMED_OPERATIONS),
    [CCT_GRAPH] = KIND("<gpu graph>", CCT_M_GRAPH_LAUNCHES, 0),
    [CCT_GRAPH_NODE] = KIND("<gpu graph node>", CCT_M_GRAPH_NODES, 0),
    [CCT_COPY_H2D] = COPY_KIND("<gpu copyin>", CCT_M_H2D_BYTES),
    [CCT_COPY_D2H] = COPY_KIND("<gpu copyout>", CCT_M_D2H_BYTES),
    [CCT_COPY_D2D] = COPY_KIND("<gpu copy>", CCT_M_D2D_BYTES),
    [CCT_COPY_H2H] = COPY_KIND("<gpu copy>", CCT_M_H2H_BYTES),
    [CCT_COPY_P2P] = COPY_KIND("<gpu copy>", CCT_M_P2P_BYTES),
    [CCT_MEMSET] =
        TIMED_KIND("<gpu memset>", CCT_M_MEMSETS, CCT_M_MEMSET_BYTES, 0, CCT_M_MEMSET_NS),
    [CCT_ALLOC] = ALLOC_KIND("<gpu alloc>", CCT_DEVICE_MEMORY, CCT_M_ALLOCS, CCT_M_ALLOC_BYTES,
                             CCT_M_LIVE_BYTES, CCT_M_PEAK_BYTES),
    [CCT_FREE] = KIND("<gpu delete>", CCT_M_FREES, 0),
    [CCT_PINNED_ALLOC] =
        ALLOC_KIND("<gpu alloc>", CCT_PINNED_MEMORY, CCT_M_PINNED_ALLOCS, CCT_M_PINNED_ALLOC_BYTES,
                   CCT_M_PINNED_LIVE_BYTES, CCT_M_PINNED_PEAK_BYTES),
    [CCT_PINNED_FREE] = KIND("<gpu delete>", CCT_M_PINNED_FREES, 0),
    [CCT_SUBALLOC] =
        ALLOC_KIND("<suballocation>", CCT_SUBALLOCATED_MEMORY, CCT_M_SUBALLOCS,
                   CCT_M_SUBALLOC_BYTES, CCT_M_SUBALLOC_LIVE_BYTES, CCT_M_SUBALLOC_PEAK_BYTES),
    [CCT_SUBALLOC_FREE] = KIND("<suballocation freed>", CCT_M_SUBALLOC_FREES, 0),
    [CCT_MAP] = TIMED_KIND("<gpu map>", CCT_M_MAPS, CCT_M_MAP_BYTES, 0, CCT_M_MAP_NS),
    [CCT_UNMAP] = TIMED_KIND("<gpu unmap>", CCT_M_UNMAPS, 0, 0, CCT_M_MAP_NS),
    [CCT_HOST_PTR_COPY] = KIND("<gpu copyin>", CCT_M_HOST_PTR_COPIES, CCT_M_HOST_PTR_BYTES),
    [CCT_PREFETCH] = KIND("<gpu prefetch>", CCT_M_PREFETCHES, CCT_M_PREFETCH_BYTES),
    [CCT_MIGRATION_IN] = MIGRATION_KIND("<gpu migration in>"),
    [CCT_MIGRATION_OUT] = MIGRATION_KIND("<gpu migration out>"),
    [CCT_MIGRATION_PEER] = MIGRATION_KIND("<gpu migration between peers>"),
    [CCT_GPU_FAULT] = KIND("<gpu page fault>", CCT_M_GPU_FAULTS, 0),
    [CCT_CPU_FAULT] = KIND("<cpu page fault>", CCT_M_CPU_FAULTS, 0),
    [CCT_SYNC] = KIND("<gpu sync>", CCT_M_SYNCS, CCT_M_SYNC_NS),
    /* Its time lies where that of the other calls does, but is no part of `api_ns`. */
    [CCT_COMPILE] = {"<gpu compile>", {.metrics = {CCT_M_COMPILES, CCT_M_COMPILE_NS}}},
    [CCT_FAILED] = KIND("<gpu failed call>", CCT_M_FAILED_CALLS, 0),
    [CCT_FAILED_ALLOC] = KIND("<gpu failed call>", CCT_M_FAILED_CALLS, CCT_M_FAILED_ALLOC_MAX_BYTES,
                              CCT_M_FAILED_ALLOCS),
    [CCT_DRIVER_EVENT] = KIND(NULL, CCT_M_DRIVER_EVENTS, CCT_M_DRIVER_EVENT_BYTES),
    [CCT_MARK] = KIND("<nvtx mark>", CCT_M_MARKS, 0),
};
