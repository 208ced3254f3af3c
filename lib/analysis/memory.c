/* Gathers the allocating leaves by pool and node, and gives each the time of its releases. */
#include "lib/analysis/memory.h"

#include <stdlib.h>
#include <sys/param.h>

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
    /* For each node, one of its holdings, or 0. */
    uint32_t *holding_at;
};

static struct pool pool_of(enum pool_kind kind, const struct run_leaf *leaf)
{
    return (struct pool){.kind = kind, .device = kind == POOL_DEVICE ? leaf->device : 0};
}

static void add_holding(const struct gathering *gathering, uint32_t index, enum pool_kind kind,
                        const int64_t *values)
{
    struct memory *memory = gathering->memory;
    const struct run_leaf *leaf = &gathering->run->leaves.at[index];
    struct pool pool = pool_of(kind, leaf);
    pool.name = pool.device ? names_format(&gathering->run->names, "GPU %u", pool.device - 1)
                            : kinds[kind].name;
    struct holding key = {.pool = table_add(&memory->pools.table, &pool),
                          .node = gathering->tree->leaf_nodes[index]};
    gathering->holding_at[key.node] = table_add(&memory->holdings.table, &key);
    struct holding *holding = &memory->holdings.at[gathering->holding_at[key.node]];
    int64_t peak = values[pool.device ? CCT_M_DEVICE_PEAK_BYTES : kinds[kind].peak];
    combine_into(&memory->pools.at[key.pool].peak_bytes, CCT_SUM, peak);
    combine_into(&memory->pools.at[key.pool].live_bytes, CCT_SUM, values[kinds[kind].live]);
    combine_into(&holding->peak_bytes, CCT_SUM, peak);
    combine_into(&holding->live_bytes, CCT_SUM, values[kinds[kind].live]);
    combine_into(&holding->allocs, CCT_SUM, values[kinds[kind].allocs]);
    combine_into(&holding->bytes, CCT_SUM, values[kinds[kind].bytes]);
    combine_into(&holding->reallocs, CCT_SUM, values[CCT_M_REALLOCS]);
    combine_into(&holding->ns, CCT_SUM, values[CCT_M_API_NS]);
    holding->processes = MAX(holding->processes, leaf->processes);
}

/* A site has no device, and a release may be made from another device than the memory's. */
static void add_release(const struct gathering *gathering, const struct run_leaf *leaf,
                        enum pool_kind kind, int64_t ns)
{
    struct memory *memory = gathering->memory;
    struct pool pool = pool_of(kind, leaf);
    struct holding key = {.pool = table_find(&memory->pools.table, &pool),
                          .node = gathering->tree->leaf_nodes[leaf->target]};
    uint32_t found = table_find(&memory->holdings.table, &key);
    combine_into(&memory->holdings.at[found ? found : gathering->holding_at[key.node]].ns, CCT_SUM,
                 ns);
}

static void add_failure(const struct gathering *gathering, uint32_t leaf, const int64_t *values)
{
    struct failure key = {.node = gathering->tree->leaf_nodes[leaf],
                          .device = gathering->run->leaves.at[leaf].device};
    uint32_t index = table_add(&gathering->memory->failures.table, &key);
    struct failure *failure = &gathering->memory->failures.at[index];
    combine_into(&failure->count, CCT_SUM, values[CCT_M_FAILED_ALLOCS]);
    combine_into(&failure->largest_bytes, CCT_MAX, values[CCT_M_FAILED_ALLOC_MAX_BYTES]);
}

static void gather(const struct gathering *gathering, bool releases)
{
    const struct run *run = gathering->run;
    for (uint32_t leaf = 1; leaf < run->leaves.count; leaf++) {
        int64_t values[CCT_METRIC_COUNT];
        if (!gathering->tree->leaf_nodes[leaf])
            continue;
        run_leaf_metrics(run, leaf, values);
        for (enum pool_kind kind = POOL_DEVICE; kind <= POOL_BLOCKS; kind++) {
            /* A process may be killed after it holds the memory, and before it counts the call. */
            if (!releases && (values[kinds[kind].allocs] || values[kinds[kind].live]))
                add_holding(gathering, leaf, kind, values);
            if (releases && values[kinds[kind].frees])
                add_release(gathering, &run->leaves.at[leaf], kind, values[CCT_M_API_NS]);
        }
        if (!releases && values[CCT_M_FAILED_ALLOCS])
            add_failure(gathering, leaf, values);
    }
}

static int compare_holdings(const void *left, const void *right, void *data)
{
    const struct holding *a = left;
    const struct holding *b = right;
    const struct pool *pools = data;
    int order = COMPARE(pools[a->pool].kind, pools[b->pool].kind);
    order = order ? order : COMPARE(pools[a->pool].device, pools[b->pool].device);
    order = order ? order : COMPARE(b->peak_bytes, a->peak_bytes);
    return order ? order : COMPARE(a->node, b->node);
}

static int compare_failures(const void *left, const void *right)
{
    const struct failure *a = left;
    const struct failure *b = right;
    int order = COMPARE(b->largest_bytes, a->largest_bytes);
    return order ? order : COMPARE(a->node, b->node);
}

bool memory_build(struct memory *memory, struct run *run, const struct tree *tree)
{
    *memory = (struct memory){0};
    struct gathering gathering = {memory, run, tree, calloc(tree->nodes.count, sizeof(uint32_t))};
    bool ready = gathering.holding_at && TABLE_INIT(memory->pools, device) &&
                 TABLE_INIT(memory->holdings, node) && TABLE_INIT(memory->failures, device);
    if (ready) {
        gather(&gathering, false);
        gather(&gathering, true);
        qsort_r(memory->holdings.at + 1, memory->holdings.count - 1, sizeof(struct holding),
                compare_holdings, memory->pools.at);
        qsort(memory->failures.at + 1, memory->failures.count - 1, sizeof(struct failure),
              compare_failures);
    }
    free(gathering.holding_at);
    return ready && !memory->pools.table.failed && !memory->holdings.table.failed &&
           !memory->failures.table.failed;
}

void memory_free(struct memory *memory)
{
    table_free(&memory->pools.table);
    table_free(&memory->holdings.table);
    table_free(&memory->failures.table);
}
