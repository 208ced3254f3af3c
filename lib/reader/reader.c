/* The reader API's runs and contexts. Leaves are kept in tree order, so a subtree's lie together.
 */
#include "lib/analysis/load/load.h"
#include "lib/analysis/tree/call_paths.h"
#include "lib/common/elf/export.h"
#include "lib/reader/nvtx_state.h"

#include <errno.h>
#include <stdlib.h>

struct leaf_span {
    uint32_t first;
    uint32_t count;
};

struct gpucct_reader {
    struct run run;
    struct call_paths paths;
    uint32_t *leaves;
    /* For each context, its part of `leaves`. */
    struct leaf_span *spans;
    /* Each is made on first use: by metric, its value for each leaf, and by range, its state. */
    int64_t **values;
    struct gpucct_nvtx_state **states;
    struct cct_arena arena;
    /* The states of the context that was last asked about. */
    TABLE_OF(struct { uint32_t ranges; }) listed;
    uint32_t listed_context;
};

static bool order_leaves(struct gpucct_reader *reader)
{
    const struct tree *tree = &reader->paths.tree;
    struct leaf_span *spans = reader->spans;
    uint32_t *used = calloc(tree->nodes.count, sizeof *used);
    if (!used)
        return false;
    for (uint32_t leaf = 1; leaf < reader->run.leaves.count; leaf++)
        spans[tree->leaf_nodes[leaf]].count++;
    for (uint32_t node = tree->nodes.count - 1; node > 0; node--)
        spans[tree->nodes.at[node].parent].count += spans[node].count;
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        uint32_t parent = tree->nodes.at[node].parent;
        spans[node].first = spans[parent].first + used[parent];
        used[parent] += spans[node].count;
    }
    for (uint32_t leaf = 1; leaf < reader->run.leaves.count; leaf++) {
        uint32_t node = tree->leaf_nodes[leaf];
        reader->leaves[spans[node].first + used[node]++] = leaf;
    }
    free(used);
    return true;
}

static bool index_run(struct gpucct_reader *reader)
{
    if (!call_paths_build(&reader->paths, &reader->run))
        return false;
    reader->leaves = calloc(reader->run.leaves.count, sizeof *reader->leaves);
    reader->spans = calloc(reader->paths.tree.nodes.count, sizeof *reader->spans);
    reader->values = calloc(reader->run.metrics.count, sizeof *reader->values);
    reader->states = calloc(reader->run.ranges.count, sizeof(struct gpucct_nvtx_state *));
    return reader->leaves && reader->spans && reader->values && reader->states &&
           order_leaves(reader);
}

EXPORTED gpucct_reader_t *gpucct_reader_open(const char *path, char *error, size_t error_size)
{
    struct cct_error cause = {"out of memory"};
    struct gpucct_reader *reader = calloc(1, sizeof *reader);
    if (reader && run_load(&reader->run, path, NULL, &cause) && index_run(reader))
        return reader;
    if (error)
        snprintf(error, error_size, "%s", cause.text);
    gpucct_reader_close(reader);
    return NULL;
}

EXPORTED void gpucct_reader_close(gpucct_reader_t *reader)
{
    if (!reader)
        return;
    for (uint32_t metric = 0; reader->values && metric < reader->run.metrics.count; metric++)
        free(reader->values[metric]);
    free(reader->values);
    free(reader->states);
    free(reader->spans);
    free(reader->leaves);
    table_free(&reader->listed.table);
    cct_arena_free(&reader->arena);
    call_paths_free(&reader->paths);
    run_free(&reader->run);
    free(reader);
}

static bool is_context(const gpucct_reader_t *reader, uint32_t context)
{
    return context < reader->paths.tree.nodes.count;
}

EXPORTED uint32_t gpucct_reader_context_count(const gpucct_reader_t *reader)
{
    return reader->paths.tree.nodes.count;
}

EXPORTED uint32_t gpucct_reader_parent(const gpucct_reader_t *reader, uint32_t context)
{
    return is_context(reader, context) ? reader->paths.tree.nodes.at[context].parent : 0;
}

EXPORTED const char *gpucct_reader_name(const gpucct_reader_t *reader, uint32_t context)
{
    if (context == 0)
        return "<whole run>";
    return is_context(reader, context) ? reader->paths.tree.nodes.at[context].name : NULL;
}

/* A mark is stored as one more range, and is none. */
static uint32_t open_ranges(const struct run *run, uint32_t leaf)
{
    uint32_t ranges = run->leaves.at[leaf].ranges;
    return run->ranges.at[ranges].kind == CCT_RANGE_MARK ? run->ranges.at[ranges].parent : ranges;
}

EXPORTED int gpucct_reader_value(gpucct_reader_t *reader, uint32_t context,
                                 const gpucct_nvtx_state_t *state, const char *metric,
                                 int64_t *value)
{
    const struct run *run = &reader->run;
    uint32_t id = run_metric(run, metric);
    if (!is_context(reader, context))
        return -EINVAL;
    if (!id || run->metrics.at[id].absent)
        return id ? -ENODATA : -ENOENT;
    reader->values[id] = reader->values[id] ? reader->values[id] : run_leaf_values(run, id);
    if (!reader->values[id])
        return -ENOMEM;
    enum cct_combine combine = run->metrics.at[id].combine;
    int64_t total = cct_empty_value(combine);
    const uint32_t *leaves = reader->leaves + reader->spans[context].first;
    for (uint32_t i = 0; i < reader->spans[context].count; i++) {
        if (!state || open_ranges(run, leaves[i]) == state->ranges)
            combine_into(&total, combine, reader->values[id][leaves[i]]);
    }
    *value = shown_value(total);
    return 0;
}

EXPORTED size_t gpucct_reader_nvtx_state_count(gpucct_reader_t *reader, uint32_t context)
{
    if (!is_context(reader, context))
        return 0;
    if (reader->listed.count == 0 || reader->listed_context != context) {
        table_free(&reader->listed.table);
        if (!TABLE_INIT(reader->listed, ranges))
            return 0;
        reader->listed_context = context;
        const uint32_t *leaves = reader->leaves + reader->spans[context].first;
        for (uint32_t i = 0; i < reader->spans[context].count; i++)
            table_add(&reader->listed.table, &(uint32_t){open_ranges(&reader->run, leaves[i])});
    }
    return reader->listed.count - 1;
}

EXPORTED const gpucct_nvtx_state_t *gpucct_reader_nvtx_state(gpucct_reader_t *reader,
                                                             uint32_t context, size_t index)
{
    if (index >= gpucct_reader_nvtx_state_count(reader, context))
        return NULL;
    uint32_t ranges = reader->listed.at[index + 1].ranges;
    if (!reader->states[ranges])
        reader->states[ranges] = nvtx_state_make(&reader->arena, &reader->run, ranges);
    return reader->states[ranges];
}
