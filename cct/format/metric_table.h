/*
 * The built-in metrics: METRIC(id, name, description, sort). metrics.c defines the sorts. Add one
 * at the end, with a name that starts with "gpu_": programs may have taken any other for their own.
 * It has no guard, since metrics.h and metrics.c each expand it.
 */
/* clang-format off */
METRIC(CCT_M_LAUNCHES, "launches", "kernels launched", TIMED_CALLS)
METRIC(CCT_M_KERNEL_NS, "kernel_ns", "device time in kernels", WORK_TIME)
METRIC(CCT_M_KERNEL_MIN_NS, "kernel_min_ns",
       "device time of the shortest kernel", DEVICE_TIME(CCT_MIN))
METRIC(CCT_M_KERNEL_MAX_NS, "kernel_max_ns",
       "device time of the longest kernel", DEVICE_TIME(CCT_MAX))
METRIC(CCT_M_GRAPH_LAUNCHES, "graph_launches", "CUDA graphs launched", CALLS)
METRIC(CCT_M_GRAPH_NODES, "graph_nodes", "graph nodes captured or built", COUNT)
METRIC(CCT_M_COPIES, "copies", "copies in any direction", TIMED_CALLS)
METRIC(CCT_M_COPY_NS, "copy_ns", "device time in copies", WORK_TIME)
METRIC(CCT_M_COPY_BYTES, "copy_bytes", "bytes copied in any direction", BYTES)
METRIC(CCT_M_H2D_BYTES, "h2d_bytes", "bytes copied from host to device", BYTES)
METRIC(CCT_M_D2H_BYTES, "d2h_bytes", "bytes copied from device to host", BYTES)
METRIC(CCT_M_D2D_BYTES, "d2d_bytes", "bytes copied from device to device", BYTES)
METRIC(CCT_M_H2H_BYTES, "h2h_bytes", "bytes copied from host to host", BYTES)
METRIC(CCT_M_P2P_BYTES, "p2p_bytes", "bytes copied between peer devices", BYTES)
METRIC(CCT_M_MEMSETS, "memsets", "fills", TIMED_CALLS)
METRIC(CCT_M_MEMSET_NS, "memset_ns", "device time in fills", WORK_TIME)
METRIC(CCT_M_MEMSET_BYTES, "memset_bytes", "bytes filled", BYTES)
METRIC(CCT_M_ALLOCS, "allocs", "device allocations", CALLS)
METRIC(CCT_M_ALLOC_BYTES, "alloc_bytes", "device bytes allocated", BYTES)
METRIC(CCT_M_FREES, "frees", "device allocations released", CALLS)
METRIC(CCT_M_LIVE_BYTES, "live_bytes", "device bytes still held", BYTES)
METRIC(CCT_M_PEAK_BYTES, "peak_bytes", "device bytes held at the peak", PEAK_BYTES)
METRIC(CCT_M_DEVICE_PEAK_BYTES, "device_peak_bytes",
       "bytes held at each device's own peak", PEAK_BYTES)
METRIC(CCT_M_PINNED_ALLOCS, "pinned_allocs", "pinned host allocations", CALLS)
METRIC(CCT_M_PINNED_ALLOC_BYTES, "pinned_alloc_bytes", "pinned bytes allocated", BYTES)
METRIC(CCT_M_PINNED_FREES, "pinned_frees", "pinned allocations released", CALLS)
METRIC(CCT_M_PINNED_LIVE_BYTES, "pinned_live_bytes", "pinned bytes still held", BYTES)
METRIC(CCT_M_PINNED_PEAK_BYTES, "pinned_peak_bytes", "pinned bytes held at their peak", PEAK_BYTES)
METRIC(CCT_M_REALLOCS, "reallocs",
       "allocations that replace one which their context released", COUNT)
METRIC(CCT_M_SUBALLOCS, "suballocs", "blocks that the program's own pools gave out", COUNT)
METRIC(CCT_M_SUBALLOC_BYTES, "suballoc_bytes", "bytes in those blocks", BYTES)
METRIC(CCT_M_SUBALLOC_FREES, "suballoc_frees", "blocks given back to those pools", COUNT)
METRIC(CCT_M_SUBALLOC_LIVE_BYTES, "suballoc_live_bytes", "bytes of blocks still out", BYTES)
METRIC(CCT_M_SUBALLOC_PEAK_BYTES, "suballoc_peak_bytes",
       "bytes of blocks out at their peak", PEAK_BYTES)
METRIC(CCT_M_MAPS, "maps", "OpenCL maps", TIMED_CALLS)
METRIC(CCT_M_UNMAPS, "unmaps", "OpenCL unmaps", TIMED_CALLS)
METRIC(CCT_M_MAP_NS, "map_ns", "device time in maps and unmaps", WORK_TIME)
METRIC(CCT_M_MAP_BYTES, "map_bytes", "bytes mapped", BYTES)
METRIC(CCT_M_HOST_PTR_COPIES, "host_ptr_copies", "objects made with CL_MEM_COPY_HOST_PTR", CALLS)
METRIC(CCT_M_HOST_PTR_BYTES, "host_ptr_bytes", "bytes of CL_MEM_COPY_HOST_PTR", BYTES)
METRIC(CCT_M_PREFETCHES, "prefetches", "prefetches and migrations asked for", CALLS)
METRIC(CCT_M_PREFETCH_BYTES, "prefetch_bytes", "bytes asked to move", BYTES)
METRIC(CCT_M_MIGRATIONS, "migrations", "migrations of unified memory", COUNT)
METRIC(CCT_M_MIGRATION_NS, "migration_ns", "time in migrations", DEVICE_TIME(CCT_SUM))
METRIC(CCT_M_MIGRATION_BYTES, "migration_bytes", "bytes of unified memory moved", BYTES)
METRIC(CCT_M_GPU_FAULTS, "gpu_faults", "groups of page faults on a device", COUNT)
METRIC(CCT_M_CPU_FAULTS, "cpu_faults", "faults on the host in unified memory", COUNT)
METRIC(CCT_M_SYNCS, "syncs", "waits for the device", CALLS)
METRIC(CCT_M_SYNC_NS, "sync_ns", "host time waiting for the device", HOST_TIME)
METRIC(CCT_M_API_NS, "api_ns", "host time inside GPU calls", HOST_TIME)
METRIC(CCT_M_FAILED_CALLS, "failed_calls", "GPU calls that returned an error", CALLS)
METRIC(CCT_M_FAILED_ALLOCS, "failed_allocs", "those that failed to get memory", COUNT)
METRIC(CCT_M_FAILED_ALLOC_MAX_BYTES, "failed_max_bytes",
       "the most that one of those asked for", MAX_BYTES)
METRIC(CCT_M_DRIVER_EVENTS, "driver_events", "other events of the Sanitizer API", COUNT)
METRIC(CCT_M_DRIVER_EVENT_BYTES, "driver_event_bytes", "bytes in those events", BYTES)
METRIC(CCT_M_MARKS, "marks", "NVTX marks", COUNT)
METRIC(CCT_M_TIMED_OPERATIONS, "timed_operations", "operations with a device time", TIMED_COUNT)
/* No row holds the next five. cct/read/row_metrics.c derives them from flags and traits. */
METRIC(CCT_M_OPERATIONS, "operations", "operations of every kind", COUNT)
METRIC(CCT_M_DEVICE_NS, "device_ns", "device time of every kind", DEVICE_TIME(CCT_SUM))
METRIC(CCT_M_PAGEABLE_COPIES, "pageable_copies", "CUDA copies from or to pageable memory", COUNT)
METRIC(CCT_M_PAGEABLE_BYTES, "pageable_bytes", "bytes in those copies", BYTES)
METRIC(CCT_M_CHAINED_LAUNCHES, "chained_launches", "launches right after another launch", COUNT)
/* Those that have been added since the first release follow here. */
METRIC(CCT_M_BUSY_NS, "gpu_busy_ns",
       "time in which a device had work; overlap counts once", DEVICE_TIME(CCT_SUM))
METRIC(CCT_M_IDLE_NS, "gpu_idle_ns",
       "time in the gaps between a device's operations", DEVICE_TIME(CCT_SUM))
METRIC(CCT_M_HOST_LATE_NS, "gpu_host_late_ns",
       "idle time before the host had made the next call", DEVICE_TIME(CCT_SUM))
METRIC(CCT_M_IDLE_COMPILE_NS, "gpu_idle_compile_ns",
       "the part of that in which the host was compiling", DEVICE_TIME(CCT_SUM))
METRIC(CCT_M_GAPS, "gpu_gaps", "gaps between a device's operations", TIMED_COUNT)
METRIC(CCT_M_BLOCKED_NS, "gpu_blocked_ns", "host time in waits and blocking calls", HOST_TIME)
METRIC(CCT_M_COMPILES, "gpu_compiles", "programs built, and modules loaded or linked", COUNT)
METRIC(CCT_M_COMPILE_NS, "gpu_compile_ns", "host time in those calls", HOST_TIME)
METRIC(CCT_M_RANGES, "gpu_ranges", "NVTX ranges opened", COUNT)
METRIC(CCT_M_RANGE_NS, "gpu_range_ns",
       "host time in NVTX ranges; nesting counts once", HOST_TIME)
/* clang-format on */
