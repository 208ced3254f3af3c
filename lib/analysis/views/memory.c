/* Gathers the allocating leaves by pool and node, and gives each the time of its releases. */
#include "lib/analysis/views/memory.h"

#include "lib/analysis/run/device_memory.h"
#include "lib/analysis/run/devices.h"
#include "lib/analysis/views/caching_allocators.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    FULLEST_DEVICES = 3
};

static const struct {
    uint32_t allocs;
    uint32_t bytes;
    uint32_t live;
    uint32_t peak;
    uint32_t frees;
    const char *name;
} kinds[] = {
    [POOL_DEVICE] = {CCT_M_ALLOCS, CCT_M_ALLOC_BYTES, CCT_M_LIVE_BYTES, CCT_M_PEAK_BYTES,
                     CCT_M_FREES, "device memory"},
    [POOL_PINNED] = {CCT_M_PINNED_ALLOCS, CCT_M_PINNED_ALLOC_BYTES, CCT_M_PINNED_LIVE_BYTES,
                     CCT_M_PINNED_PEAK_BYTES, CCT_M_PINNED_FREES, "pinned host memory"},
    [POOL_BLOCKS] = {CCT_M_SUBALLOCS, CCT_M_SUBALLOC_BYTES, CCT_M_SUBALLOC_LIVE_BYTES,
                     CCT_M_SUBALLOC_PEAK_BYTES, CCT_M_SUBALLOC_FREES, "the program's own pools"},
};

struct gathering {
    struct memory *memory;
    struct run *run;
    const struct tree *tree;
    /* For each node, one of its allocation paths, or 0. */
    uint32_t *allocation_at;
    /* For each context. */
    bool *is_cached;
};

/* A leaf's values, or those of them that are of one device. */
struct share {
    uint32_t leaf;
    uint32_t device;
    int64_t values[CCT_METRIC_COUNT];
};

static uint32_t range_of(const struct gathering *gathering, const struct share *share)
{
    const struct run *run = gathering->run;
    return run->ranges.at[run->leaves.at[share->leaf].ranges].shown;
}

static void add_sizes(struct allocation_path *total, const struct allocation_path *part)
{
    combine_into(&total->peak_bytes, CCT_SUM, part->peak_bytes);
    combine_into(&total->live_bytes, CCT_SUM, part->live_bytes);
    combine_into(&total->cached_bytes, CCT_SUM, part->cached_bytes);
    combine_into(&total->allocs, CCT_SUM, part->allocs);
    combine_into(&total->bytes, CCT_SUM, part->bytes);
    combine_into(&total->reallocs, CCT_SUM, part->reallocs);
}

static void add_by_range(struct memory *memory, struct allocation_path *allocation, uint32_t range,
                         const struct allocation_path *sizes)
{
    struct allocation_path key = {allocation->pool, allocation->node, range,
                                  .next_part = allocation->next_part};
    uint32_t count = memory->by_range.count;
    uint32_t index = table_add(&memory->by_range.table, &key);
    if (index == count)
        allocation->next_part = index;
    add_sizes(&memory->by_range.at[index], sizes);
}

static uint32_t peak_metric(const struct share *share, enum pool_kind kind)
{
    return share->device ? CCT_M_DEVICE_PEAK_BYTES : kinds[kind].peak;
}

static void add_allocation(const struct gathering *gathering, const struct share *share,
                           enum pool_kind kind)
{
    struct memory *memory = gathering->memory;
    const int64_t *values = share->values;
    const struct run_leaf *leaf = &gathering->run->leaves.at[share->leaf];
    struct pool pool = {.kind = kind, .device = share->device, .name = kinds[kind].name};
    struct allocation_path key = {.pool = table_add(&memory->pools.table, &pool),
                                  .node = gathering->tree->leaf_nodes[share->leaf],
                                  .label = leaf->label};
    gathering->allocation_at[key.node] = table_add(&memory->allocations.table, &key);
    struct allocation_path *allocation =
        &memory->allocations.at[gathering->allocation_at[key.node]];
    struct allocation_path sizes = {
        .peak_bytes = values[peak_metric(share, kind)],
        .live_bytes = values[kinds[kind].live],
        .cached_bytes = gathering->is_cached[leaf->context] ? values[kinds[kind].live] : 0,
        .allocs = values[kinds[kind].allocs],
        .bytes = values[kinds[kind].bytes],
        .reallocs = values[CCT_M_REALLOCS]};
    combine_into(&memory->pools.at[key.pool].peak_bytes, CCT_SUM, sizes.peak_bytes);
    combine_into(&memory->pools.at[key.pool].live_bytes, CCT_SUM, sizes.live_bytes);
    combine_into(&memory->pools.at[key.pool].cached_bytes, CCT_SUM, sizes.cached_bytes);
    add_sizes(allocation, &sizes);
    combine_into(&allocation->ns, CCT_SUM, values[CCT_M_API_NS]);
    allocation->processes = MAX(allocation->processes, leaf->processes);
    if (gathering->run->ranges.count > 1)
        add_by_range(memory, allocation, range_of(gathering, share), &sizes);
}

/* A site has no device, and a release may be made from another device than the memory's. */
static void add_release(const struct gathering *gathering, const struct share *share,
                        enum pool_kind kind)
{
    struct memory *memory = gathering->memory;
    struct pool pool = {.kind = kind, .device = share->device};
    uint32_t site = gathering->run->leaves.at[share->leaf].target;
    struct allocation_path key = {.pool = table_find(&memory->pools.table, &pool),
                                  .node = gathering->tree->leaf_nodes[site]};
    uint32_t found = table_find(&memory->allocations.table, &key);
    combine_into(&memory->allocations.at[found ? found : gathering->allocation_at[key.node]].ns,
                 CCT_SUM, share->values[CCT_M_API_NS]);
}

static void add_failure(const struct gathering *gathering, const struct share *share)
{
    struct failure key = {.node = gathering->tree->leaf_nodes[share->leaf],
                          .device = share->device};
    uint32_t index = table_add(&gathering->memory->failures.table, &key);
    struct failure *failure = &gathering->memory->failures.at[index];
    combine_into(&failure->count, CCT_SUM, share->values[CCT_M_FAILED_ALLOCS]);
    if (share->values[CCT_M_FAILED_ALLOC_MAX_BYTES] >= failure->largest_bytes)
        failure->range = range_of(gathering, share);
    combine_into(&failure->largest_bytes, CCT_MAX, share->values[CCT_M_FAILED_ALLOC_MAX_BYTES]);
}

static void add_share(const struct gathering *gathering, const struct share *share,
                      enum pool_kind kind, bool releases)
{
    /* The call may lie in a pause, or a process may be killed before it counts the call. */
    bool has_held = share->values[kinds[kind].live] || share->values[peak_metric(share, kind)];
    if (!releases && (share->values[kinds[kind].allocs] || has_held))
        add_allocation(gathering, share, kind);
    if (releases && share->values[kinds[kind].frees])
        add_release(gathering, share, kind);
}

static void gather(const struct gathering *gathering, bool releases)
{
    const struct run *run = gathering->run;
    struct share share;
    for (uint32_t i = 1; i < run->device_memory.count; i++) {
        share.leaf = run->device_memory.at[i].leaf;
        share.device = run->device_memory.at[i].device;
        if (!gathering->tree->leaf_nodes[share.leaf])
            continue;
        device_memory_metrics(&run->device_memory.at[i], share.values);
        add_share(gathering, &share, POOL_DEVICE, releases);
        if (!releases && share.values[CCT_M_FAILED_ALLOCS])
            add_failure(gathering, &share);
    }
    share.device = 0;
    for (share.leaf = 1; share.leaf < run->leaves.count; share.leaf++) {
        if (!gathering->tree->leaf_nodes[share.leaf])
            continue;
        run_leaf_metrics(run, share.leaf, share.values);
        add_share(gathering, &share, POOL_PINNED, releases);
        add_share(gathering, &share, POOL_BLOCKS, releases);
    }
}

/* Names the devices' pools, and picks the few that stand for many. */
static bool describe_pools(struct memory *memory, struct run *run)
{
    int64_t *peaks = calloc(memory->pools.count, sizeof *peaks);
    int64_t *ties = calloc(memory->pools.count, sizeof *ties);
    uint32_t devices = 0;
    for (uint32_t i = 1; peaks && ties && i < memory->pools.count; i++) {
        struct pool *pool = &memory->pools.at[i];
        if (!pool->device)
            continue;
        pool->name = pool_format(&run->strings, "GPU %u", run->devices.at[pool->device].number);
        peaks[i] = pool->peak_bytes;
        ties[i] = -(int64_t)run->devices.at[pool->device].number;
        devices++;
    }
    uint32_t *order = peaks && ties ? order_by_values(memory->pools.count, peaks, ties) : NULL;
    for (uint32_t i = 0, seen = 0; order && i + 1 < memory->pools.count; i++) {
        struct pool *pool = &memory->pools.at[order[i]];
        pool->is_minor = devices > LISTED_DEVICES && pool->device && seen++ >= FULLEST_DEVICES;
    }
    bool described = order != NULL;
    free(peaks);
    free(ties);
    free(order);
    return described;
}

static int compare_devices(const struct run *run, uint32_t a, uint32_t b)
{
    return a && b ? COMPARE(run->devices.at[a].number, run->devices.at[b].number) : COMPARE(a, b);
}

static int compare_allocations(const void *left, const void *right, void *data)
{
    const struct allocation_path *a = left;
    const struct allocation_path *b = right;
    const struct gathering *gathering = data;
    const struct pool *pools = gathering->memory->pools.at;
    int order = COMPARE(pools[a->pool].kind, pools[b->pool].kind);
    order = order ? order
                  : compare_devices(gathering->run, pools[a->pool].device, pools[b->pool].device);
    order = order ? order : COMPARE(b->peak_bytes, a->peak_bytes);
    return order ? order : COMPARE(a->node, b->node);
}

static int compare_failures(const void *left, const void *right, void *run)
{
    const struct failure *a = left;
    const struct failure *b = right;
    int order = COMPARE(b->largest_bytes, a->largest_bytes);
    order = order ? order : COMPARE(a->node, b->node);
    return order ? order : compare_devices(run, a->device, b->device);
}

bool memory_build(struct memory *memory, struct run *run, const struct tree *tree)
{
    *memory = (struct memory){0};
    struct gathering gathering = {memory, run, tree, calloc(tree->nodes.count, sizeof(uint32_t)),
                                  contexts_in_caching_allocators(run)};
    bool ready = gathering.allocation_at && gathering.is_cached &&
                 TABLE_INIT(memory->pools, device) && TABLE_INIT(memory->allocations, node) &&
                 TABLE_INIT(memory->by_range, range) && TABLE_INIT(memory->failures, device);
    if (ready) {
        gather(&gathering, false);
        gather(&gathering, true);
        qsort_r(memory->allocations.at + 1, memory->allocations.count - 1,
                sizeof(struct allocation_path), compare_allocations, &gathering);
        qsort_r(memory->failures.at + 1, memory->failures.count - 1, sizeof(struct failure),
                compare_failures, run);
        ready = describe_pools(memory, run);
    }
    free(gathering.allocation_at);
    free(gathering.is_cached);
    return ready && !memory->pools.table.failed && !memory->allocations.table.failed &&
           !memory->by_range.table.failed && !memory->failures.table.failed;
}

void memory_free(struct memory *memory)
{
    table_free(&memory->pools.table);
    table_free(&memory->allocations.table);
    table_free(&memory->by_range.table);
    table_free(&memory->failures.table);
}
