/* Copies the paths that end in a leaf, and cuts the middle out of those that are too deep. */
#include "lib/export/hpctoolkit/contexts.h"

#include <stdlib.h>

enum {
    /* With their lines these are 800 levels. Hatchet recurses, and Python stops it near 1,000. */
    MAX_FRAMES = 400,
    OUTER_FRAMES = MAX_FRAMES / 2,
    INNER_FRAMES = MAX_FRAMES - OUTER_FRAMES - 1,
    /* One of the Hatchets keeps 16 bits, and would show another line. */
    MAX_LINE = UINT16_MAX,
};

static const char elided[] = "<frames elided>";

struct copy {
    uint32_t depth;
    /* The node itself, or its ancestor that is the last of the outer frames. */
    uint32_t outer;
    uint32_t context;
};

struct builder {
    struct contexts *contexts;
    const struct node *nodes;
    struct copy *copies;
    uint32_t elided_paths;
};

static uint32_t add_call(struct contexts *contexts, uint32_t caller, struct node call)
{
    struct context line = {.node = {.file = call.file, .line = call.line, .parent = caller}};
    call.parent = call.file ? table_add(&contexts->list.table, &line) : caller;
    call.file = NULL;
    return table_add(&contexts->list.table, &(struct context){.node = call});
}

static uint32_t copy_inner(struct builder *builder, uint32_t top, uint32_t node, uint32_t frames)
{
    if (frames > 1)
        top = copy_inner(builder, top, builder->nodes[node].parent, frames - 1);
    return add_call(builder->contexts, top, builder->nodes[node]);
}

static uint32_t copy_path(struct builder *builder, uint32_t node)
{
    struct copy *copy = &builder->copies[node];
    if (copy->context)
        return copy->context;
    if (copy->depth <= MAX_FRAMES) {
        uint32_t caller = copy_path(builder, builder->nodes[node].parent);
        copy->context = add_call(builder->contexts, caller, builder->nodes[node]);
    } else {
        uint32_t gap = add_call(builder->contexts, copy_path(builder, copy->outer),
                                (struct node){.name = elided, .kind = NODE_MARKER});
        copy->context = copy_inner(builder, gap, node, INNER_FRAMES);
        builder->elided_paths++;
    }
    return copy->context;
}

static void warn_of_limits(const struct builder *builder, struct run *run)
{
    if (builder->elided_paths)
        run_warn(run, pool_format(&run->strings,
                                  "call paths deeper than the %d frames that Hatchet can read: %u; "
                                  "their middles became %s, and their values are kept",
                                  MAX_FRAMES, builder->elided_paths, elided));
    for (uint32_t i = 1; i < builder->contexts->list.count; i++) {
        const struct context *context = &builder->contexts->list.at[i];
        if (context_is_line(context) && context_line(context) == 0)
            run_warn(run, pool_format(&run->strings,
                                      "%s has calls past line %d, which Hatchet cannot read; they "
                                      "are at line 0",
                                      context->node.file, MAX_LINE));
    }
}

bool contexts_build(struct contexts *contexts, const struct tree *tree, struct run *run)
{
    contexts->of_leaf = calloc(run->leaves.count, sizeof *contexts->of_leaf);
    if (!contexts->of_leaf || !TABLE_INIT(contexts->list, node.kind))
        return false;
    struct copy *copies = calloc(tree->nodes.count, sizeof *copies);
    if (!copies)
        return false;
    copies[0].context = table_add(&contexts->list.table, &(struct context){0});
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct copy *parent = &copies[tree->nodes.at[i].parent];
        copies[i].depth = parent->depth + 1;
        copies[i].outer = parent->depth < OUTER_FRAMES ? i : parent->outer;
    }
    struct builder builder = {contexts, tree->nodes.at, copies, 0};
    for (uint32_t leaf = 1; leaf < run->leaves.count; leaf++)
        contexts->of_leaf[leaf] = copy_path(&builder, tree->leaf_nodes[leaf]);
    warn_of_limits(&builder, run);
    free(copies);
    return !contexts->list.table.failed;
}

void contexts_free(struct contexts *contexts)
{
    table_free(&contexts->list.table);
    free(contexts->of_leaf);
}

uint32_t context_line(const struct context *context)
{
    return context->node.line <= MAX_LINE ? context->node.line : 0;
}
