/* Who holds memory, on each device and by call path, and who asked for it in vain. */
#ifndef ANALYSIS_VIEWS_MEMORY_H
#define ANALYSIS_VIEWS_MEMORY_H

#include "lib/analysis/tree/tree.h"

enum pool_kind {
    POOL_DEVICE,
    POOL_PINNED,
    /* The blocks of the program's own pools, which lie inside other allocations. */
    POOL_BLOCKS,
};

struct pool {
    enum pool_kind kind;
    /* An index into the run's devices. OpenCL's memory has none. */
    uint32_t device;
    int64_t peak_bytes;
    int64_t live_bytes;
    /* The part of those that a caching allocator holds, which is no leak. */
    int64_t cached_bytes;
    const char *name;
    /* Its device is among many, and not among the few with the highest peaks. */
    bool is_minor;
};

/* What the allocations on one call path take from one pool. */
struct allocation_path {
    uint32_t pool;
    uint32_t node;
    /* Only in `by_range`: the open NVTX ranges as views show them, or 0. */
    uint32_t range;
    /* Its first part in `by_range`, and there the next part of the same path; or 0. */
    uint32_t next_part;
    int64_t peak_bytes;
    int64_t live_bytes;
    int64_t cached_bytes;
    int64_t allocs;
    int64_t bytes;
    int64_t reallocs;
    /* The host's time in its allocations, and in their releases. */
    int64_t ns;
    uint32_t processes;
    /* What the program calls that memory, or "". */
    const char *label;
};

struct failure {
    uint32_t node;
    uint32_t device;
    int64_t count;
    /* 0 if the calls give no size. */
    int64_t largest_bytes;
    /* The ranges in which that was asked for. */
    uint32_t range;
};

/* Allocations are in the order of their pools, and then of falling peaks; failures of falling
 * sizes.
 */
struct memory {
    TABLE_OF(struct pool) pools;
    TABLE_OF(struct allocation_path) allocations;
    /* The same apart for each set of ranges, if the run has any, and without `ns`. */
    TABLE_OF(struct allocation_path) by_range;
    TABLE_OF(struct failure) failures;
};

/* Of a pool or a path: what is held, but by no caching allocator. It may wrap, as damaged sums do.
 */
#define UNCACHED_BYTES(holder)                                                                     \
    ((int64_t)((uint64_t)(holder)->live_bytes - (uint64_t)(holder)->cached_bytes))

/* `run` was loaded `with_sites`. Free the result whether or not this succeeds. */
bool memory_build(struct memory *memory, struct run *run, const struct tree *tree);
void memory_free(struct memory *memory);

#endif
