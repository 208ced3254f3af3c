/* Copies the paths that end in a leaf, cuts the middle out of deep ones, and numbers the result. */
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
const char unknown_file[] = "<unknown file>";

struct copy {
    uint32_t depth;
    /* The node itself, or its ancestor that is the last of the outer frames. */
    uint32_t outer;
    uint32_t call;
};

struct builder {
    struct contexts *contexts;
    const struct node *nodes;
    struct copy *copies;
    /* The paths as they are kept. */
    struct tree calls;
    uint32_t elided_paths;
};

static uint32_t add_call(struct builder *builder, uint32_t caller, struct node call)
{
    call.parent = caller;
    return table_add(&builder->calls.nodes.table, &call);
}

static uint32_t copy_inner(struct builder *builder, uint32_t top, uint32_t node, uint32_t frames)
{
    if (frames > 1)
        top = copy_inner(builder, top, builder->nodes[node].parent, frames - 1);
    return add_call(builder, top, builder->nodes[node]);
}

static uint32_t copy_path(struct builder *builder, uint32_t node)
{
    struct copy *copy = &builder->copies[node];
    if (copy->call || node == 0)
        return copy->call;
    if (copy->depth <= MAX_FRAMES) {
        uint32_t caller = copy_path(builder, builder->nodes[node].parent);
        copy->call = add_call(builder, caller, builder->nodes[node]);
    } else {
        uint32_t gap = add_call(builder, copy_path(builder, copy->outer),
                                (struct node){.name = elided, .kind = NODE_MARKER});
        copy->call = copy_inner(builder, gap, node, INNER_FRAMES);
        builder->elided_paths++;
    }
    return copy->call;
}

static bool copy_paths(struct builder *builder, const struct tree *tree)
{
    struct copy *copies = builder->copies = calloc(tree->nodes.count, sizeof *copies);
    if (!copies)
        return false;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct copy *parent = &copies[tree->nodes.at[i].parent];
        copies[i].depth = parent->depth + 1;
        copies[i].outer = parent->depth < OUTER_FRAMES ? i : parent->outer;
    }
    for (uint32_t leaf = 1; leaf < tree->run->leaves.count; leaf++)
        builder->calls.leaf_nodes[leaf] = copy_path(builder, tree->leaf_nodes[leaf]);
    free(copies);
    table_drop_index(&builder->calls.nodes.table);
    return !builder->calls.nodes.table.failed;
}

/*
 * hpcviewer's bottom-up view merges callers by their lines, so a call needs one even if its place
 * is not known. Calls share no line: the viewer takes each from its line, and shows what is left,
 * which for a minimum or a maximum is not nothing.
 */
static bool has_line(const struct node *call)
{
    return call->file || call->parent;
}

/* Adds the contexts of the calls below `caller`, and notes each call's id. */
static void add_callees(struct builder *builder, const struct tree_links *links, uint32_t caller,
                        uint32_t *ids)
{
    struct table *list = &builder->contexts->list.table;
    for (uint32_t i = links[caller].first_child; i; i = links[i].next_sibling) {
        add_callees(builder, links, i, ids);
        const struct node *call = &builder->calls.nodes.at[i];
        struct context context = {.node = *call};
        context.node.file = NULL;
        context.node.parent = list->count + 1;
        ids[i] = table_add(list, &context);
        struct node line = {.file = call->file ? call->file : unknown_file,
                            .line = call->file ? call->line : 0};
        if (has_line(call))
            table_add(list, &(struct context){.node = line});
    }
}

static bool number_contexts(struct builder *builder)
{
    struct contexts *contexts = builder->contexts;
    const struct tree *calls = &builder->calls;
    struct tree_links *links = tree_order(calls, NULL, NULL);
    uint32_t *ids = links ? calloc(calls->nodes.count, sizeof *ids) : NULL;
    if (ids) {
        ids[0] = table_add(&contexts->list.table, &(struct context){0});
        add_callees(builder, links, 0, ids);
    }
    bool whole = ids && !contexts->list.table.failed;
    for (uint32_t i = 1; whole && i < calls->nodes.count; i++) {
        const struct node *call = &calls->nodes.at[i];
        contexts->list.at[ids[i] + has_line(call)].node.parent = ids[call->parent];
    }
    for (uint32_t leaf = 1; whole && leaf < calls->run->leaves.count; leaf++)
        contexts->of_leaf[leaf] = ids[calls->leaf_nodes[leaf]];
    free(links);
    free(ids);
    return whole;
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
        if (context_is_line(context) && context->node.line > MAX_LINE)
            run_warn(run, pool_format(&run->strings,
                                      "%s has calls past line %d, which Hatchet cannot read; they "
                                      "are at line 0",
                                      context->node.file, MAX_LINE));
    }
}

bool contexts_build(struct contexts *contexts, const struct tree *tree, struct run *run)
{
    struct builder builder = {.contexts = contexts, .nodes = tree->nodes.at};
    contexts->of_leaf = calloc(run->leaves.count, sizeof *contexts->of_leaf);
    bool built = contexts->of_leaf && LIST_INIT(contexts->list) && tree_init(&builder.calls, run) &&
                 copy_paths(&builder, tree) && number_contexts(&builder);
    if (built)
        warn_of_limits(&builder, run);
    tree_free(&builder.calls);
    return built;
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
