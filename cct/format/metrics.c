/* The one table of metrics, and the one table of operation kinds. */
#include "cct/format/metrics.h"

#include <stddef.h>

#define COUNT(name, text, flags)                                                                   \
    {                                                                                              \
        name, text, CCT_UNIT_COUNT, CCT_SUM, flags                                                 \
    }
#define CALLS(name, text) COUNT(name, text, CCT_COUNTS_OPERATIONS)
#define TIMED_CALLS(name, text) COUNT(name, text, CCT_COUNTS_OPERATIONS | CCT_AWAITS_TIME)
#define BYTES(name, text, combine)                                                                 \
    {                                                                                              \
        name, text, CCT_UNIT_BYTES, combine, 0                                                     \
    }
#define TIME(name, text, combine)                                                                  \
    {                                                                                              \
        name, text, CCT_UNIT_NANOSECONDS, combine, 0                                               \
    }
#define DEVICE_TIME(name, text)                                                                    \
    {                                                                                              \
        name, text, CCT_UNIT_NANOSECONDS, CCT_SUM, CCT_IS_DEVICE_TIME                              \
    }

const struct cct_metric_info cct_builtin_metrics[CCT_METRIC_COUNT] = {
    [CCT_NO_METRIC] = COUNT("", "", 0),
    [CCT_M_LAUNCHES] = TIMED_CALLS("launches", "kernels launched"),
    [CCT_M_KERNEL_NS] = DEVICE_TIME("kernel_ns", "device time in kernels"),
    [CCT_M_KERNEL_MIN_NS] = TIME("kernel_min_ns", "device time of the shortest kernel", CCT_MIN),
    [CCT_M_KERNEL_MAX_NS] = TIME("kernel_max_ns", "device time of the longest kernel", CCT_MAX),
    [CCT_M_GRAPH_LAUNCHES] = CALLS("graph_launches", "CUDA graphs launched"),
    [CCT_M_GRAPH_NODES] = COUNT("graph_nodes", "graph nodes captured or built", 0),
    [CCT_M_COPIES] = TIMED_CALLS("copies", "copies in any direction"),
    [CCT_M_COPY_NS] = DEVICE_TIME("copy_ns", "device time in copies"),
    [CCT_M_COPY_BYTES] = BYTES("copy_bytes", "bytes copied in any direction", CCT_SUM),
    [CCT_M_H2D_BYTES] = BYTES("h2d_bytes", "bytes copied from host to device", CCT_SUM),
    [CCT_M_D2H_BYTES] = BYTES("d2h_bytes", "bytes copied from device to host", CCT_SUM),
    [CCT_M_D2D_BYTES] = BYTES("d2d_bytes", "bytes copied from device to device", CCT_SUM),
    [CCT_M_H2H_BYTES] = BYTES("h2h_bytes", "bytes copied from host to host", CCT_SUM),
    [CCT_M_P2P_BYTES] = BYTES("p2p_bytes", "bytes copied between peer devices", CCT_SUM),
    [CCT_M_MEMSETS] = TIMED_CALLS("memsets", "fills"),
    [CCT_M_MEMSET_NS] = DEVICE_TIME("memset_ns", "device time in fills"),
    [CCT_M_MEMSET_BYTES] = BYTES("memset_bytes", "bytes filled", CCT_SUM),
    [CCT_M_ALLOCS] = CALLS("allocs", "device allocations"),
    [CCT_M_ALLOC_BYTES] = BYTES("alloc_bytes", "device bytes allocated", CCT_SUM),
    [CCT_M_FREES] = CALLS("frees", "device allocations released"),
    [CCT_M_LIVE_BYTES] = BYTES("live_bytes", "device bytes still held", CCT_SUM),
    [CCT_M_PEAK_BYTES] = BYTES("peak_bytes", "device bytes held at the peak", CCT_PEAK_SHARE),
    [CCT_M_DEVICE_PEAK_BYTES] =
        BYTES("device_peak_bytes", "bytes held at each CUDA device's own peak", CCT_PEAK_SHARE),
    [CCT_M_PINNED_ALLOCS] = CALLS("pinned_allocs", "pinned host allocations"),
    [CCT_M_PINNED_ALLOC_BYTES] = BYTES("pinned_alloc_bytes", "pinned bytes allocated", CCT_SUM),
    [CCT_M_PINNED_FREES] = CALLS("pinned_frees", "pinned allocations released"),
    [CCT_M_PINNED_LIVE_BYTES] = BYTES("pinned_live_bytes", "pinned bytes still held", CCT_SUM),
    [CCT_M_PINNED_PEAK_BYTES] =
        BYTES("pinned_peak_bytes", "pinned bytes held at their peak", CCT_PEAK_SHARE),
    [CCT_M_REALLOCS] =
        COUNT("reallocs", "allocations that replace one which their context released", 0),
    [CCT_M_SUBALLOCS] = COUNT("suballocs", "blocks that the program's own pools gave out", 0),
    [CCT_M_SUBALLOC_BYTES] = BYTES("suballoc_bytes", "bytes in those blocks", CCT_SUM),
    [CCT_M_SUBALLOC_FREES] = COUNT("suballoc_frees", "blocks given back to those pools", 0),
    [CCT_M_SUBALLOC_LIVE_BYTES] =
        BYTES("suballoc_live_bytes", "bytes of blocks still out", CCT_SUM),
    [CCT_M_SUBALLOC_PEAK_BYTES] =
        BYTES("suballoc_peak_bytes", "bytes of blocks out at their peak", CCT_PEAK_SHARE),
    [CCT_M_MAPS] = TIMED_CALLS("maps", "OpenCL maps"),
    [CCT_M_UNMAPS] = TIMED_CALLS("unmaps", "OpenCL unmaps"),
    [CCT_M_MAP_NS] = DEVICE_TIME("map_ns", "device time in maps and unmaps"),
    [CCT_M_MAP_BYTES] = BYTES("map_bytes", "bytes mapped", CCT_SUM),
    [CCT_M_HOST_PTR_COPIES] = CALLS("host_ptr_copies", "objects made with CL_MEM_COPY_HOST_PTR"),
    [CCT_M_HOST_PTR_BYTES] = BYTES("host_ptr_bytes", "bytes of CL_MEM_COPY_HOST_PTR", CCT_SUM),
    [CCT_M_PREFETCHES] = CALLS("prefetches", "prefetches and migrations asked for"),
    [CCT_M_PREFETCH_BYTES] = BYTES("prefetch_bytes", "bytes asked to move", CCT_SUM),
    [CCT_M_MIGRATIONS] = COUNT("migrations", "migrations of unified memory", 0),
    [CCT_M_MIGRATION_NS] = TIME("migration_ns", "time in migrations", CCT_SUM),
    [CCT_M_MIGRATION_BYTES] = BYTES("migration_bytes", "bytes of unified memory moved", CCT_SUM),
    [CCT_M_GPU_FAULTS] = COUNT("gpu_faults", "groups of page faults on a device", 0),
    [CCT_M_CPU_FAULTS] = COUNT("cpu_faults", "faults on the host in unified memory", 0),
    [CCT_M_SYNCS] = CALLS("syncs", "waits for the device"),
    [CCT_M_SYNC_NS] = TIME("sync_ns", "host time waiting for the device", CCT_SUM),
    [CCT_M_API_NS] = TIME("api_ns", "host time inside GPU calls", CCT_SUM),
    [CCT_M_FAILED_CALLS] = CALLS("failed_calls", "GPU calls that returned an error"),
    [CCT_M_FAILED_ALLOCS] = COUNT("failed_allocs", "those that failed to get memory", 0),
    [CCT_M_FAILED_ALLOC_MAX_BYTES] =
        BYTES("failed_max_bytes", "the most that one of those asked for", CCT_MAX),
    [CCT_M_DRIVER_EVENTS] = COUNT("driver_events", "other events of the Sanitizer API", 0),
    [CCT_M_DRIVER_EVENT_BYTES] = BYTES("driver_event_bytes", "bytes in those events", CCT_SUM),
    [CCT_M_MARKS] = COUNT("marks", "NVTX marks", 0),
    [CCT_M_TIMED_OPERATIONS] = COUNT("timed_operations", "operations with a device time", 0),
    [CCT_M_OPERATIONS] = COUNT("operations", "operations of every kind", 0),
    [CCT_M_DEVICE_NS] = TIME("device_ns", "device time of every kind", CCT_SUM),
    [CCT_M_PAGEABLE_COPIES] = COUNT("pageable_copies", "CUDA copies from or to pageable memory", 0),
    [CCT_M_PAGEABLE_BYTES] = BYTES("pageable_bytes", "bytes in those copies", CCT_SUM),
    [CCT_M_CHAINED_LAUNCHES] = COUNT("chained_launches", "launches right after another launch", 0),
};

bool cct_metric_needs_device_times(uint32_t id)
{
    if (id < CCT_METRIC_COUNT && (cct_builtin_metrics[id].flags & CCT_IS_DEVICE_TIME))
        return true;
    return id == CCT_M_KERNEL_MIN_NS || id == CCT_M_KERNEL_MAX_NS || id == CCT_M_MIGRATION_NS ||
           id == CCT_M_DEVICE_NS || id == CCT_M_TIMED_OPERATIONS;
}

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
    [CCT_FAILED] = KIND("<gpu failed call>", CCT_M_FAILED_CALLS, 0),
    [CCT_FAILED_ALLOC] = KIND("<gpu failed call>", CCT_M_FAILED_CALLS, CCT_M_FAILED_ALLOC_MAX_BYTES,
                              CCT_M_FAILED_ALLOCS),
    [CCT_DRIVER_EVENT] = KIND(NULL, CCT_M_DRIVER_EVENTS, CCT_M_DRIVER_EVENT_BYTES),
    [CCT_MARK] = KIND("<nvtx mark>", CCT_M_MARKS, 0),
};
