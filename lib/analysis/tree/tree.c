/* Values, order and rearrangements of a tree. */
#include "lib/analysis/tree/tree.h"

#include <stdlib.h>
#include <string.h>

const char partial_marker[] = "<partial call path>";
const char backward_marker[] = "<backward>";

const char *node_kind_name(enum node_kind kind)
{
    static const char *const names[] = {
        [NODE_ROOT] = "root",         [NODE_MARKER] = "marker",         [NODE_RANGE] = "range",
        [NODE_FUNCTION] = "function", [NODE_ADDRESS] = "address",       [NODE_STUB] = "function",
        [NODE_API] = "api",           [NODE_PLACEHOLDER] = "operation", [NODE_KERNEL] = "kernel"};
    return names[kind];
}

bool tree_init(struct tree *tree, const struct run *run)
{
    *tree = (struct tree){.run = run, .leaf_nodes = calloc(run->leaves.count, sizeof(uint32_t))};
    return tree->leaf_nodes && TREE_INIT(tree->nodes, kind, parent);
}

void tree_free(struct tree *tree)
{
    table_free(&tree->nodes.table);
    free(tree->leaf_nodes);
    tree->leaf_nodes = NULL;
}

bool tree_without_lines(struct tree *merged, const struct tree *tree)
{
    uint32_t *moved =
        tree_init(merged, tree->run) ? calloc(tree->nodes.count, sizeof *moved) : NULL;
    if (!moved)
        return false;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        struct node node = {.name = tree->nodes.at[i].name,
                            .parent = moved[tree->nodes.at[i].parent]};
        moved[i] = table_add(&merged->nodes.table, &node);
    }
    for (uint32_t leaf = 1; leaf < tree->run->leaves.count; leaf++)
        merged->leaf_nodes[leaf] = moved[tree->leaf_nodes[leaf]];
    free(moved);
    return !merged->nodes.table.failed;
}

bool tree_of_callers(struct tree *callers, const struct tree *tree)
{
    if (!tree_init(callers, tree->run))
        return false;
    callers->is_bottom_up = true;
    for (uint32_t leaf = 1; leaf < tree->run->leaves.count; leaf++) {
        const struct node *callee = &tree->nodes.at[0];
        uint32_t end = 0;
        for (uint32_t at = tree->leaf_nodes[leaf]; at; at = callee->parent) {
            const struct node *caller = &tree->nodes.at[at];
            struct node node = {caller->name, caller->module, callee->file, callee->line,
                                end,          caller->kind,   false,        0};
            /* A kernel's name says that it is one. */
            if (callee->kind != NODE_KERNEL)
                end = table_add(&callers->nodes.table, &node);
            callee = caller;
        }
        callers->leaf_nodes[leaf] = end;
    }
    return !callers->nodes.table.failed;
}

/* Copies the path that ends at `node` to below `top`, as far up as it has `least_kind` or later. */
static uint32_t copy_path(struct tree *copy, uint32_t top, const struct tree *tree, uint32_t node,
                          enum node_kind least_kind)
{
    struct node copied = tree->nodes.at[node];
    if (copied.kind < least_kind)
        return top;
    copied.parent = copy_path(copy, top, tree, copied.parent, least_kind);
    return table_add(&copy->nodes.table, &copied);
}

static uint32_t range_node(struct tree *ranged, uint32_t *nodes, uint32_t index)
{
    const struct run_range *range = &ranged->run->ranges.at[index];
    if (index && !nodes[index]) {
        uint32_t parent = range_node(ranged, nodes, range->parent);
        struct node node = {range->label, NULL, NULL, index, parent, NODE_RANGE, false, 0};
        nodes[index] = table_add(&ranged->nodes.table, &node);
    }
    return nodes[index];
}

bool tree_under_ranges(struct tree *ranged, const struct tree *tree, bool with_paths)
{
    const struct run *run = tree->run;
    uint32_t *tops = tree_init(ranged, run) ? calloc(run->ranges.count, sizeof *tops) : NULL;
    if (!tops)
        return false;
    for (uint32_t leaf = 1; leaf < run->leaves.count; leaf++) {
        if (run->leaves.at[leaf].is_site || (!tree->leaf_nodes[leaf] && !with_paths))
            continue;
        uint32_t top = range_node(ranged, tops, run->ranges.at[run->leaves.at[leaf].ranges].shown);
        if (!top && !with_paths)
            top = table_add(&ranged->nodes.table,
                            &(struct node){.name = "<no range>", .kind = NODE_MARKER});
        ranged->leaf_nodes[leaf] = copy_path(ranged, top, tree, tree->leaf_nodes[leaf],
                                             with_paths ? NODE_MARKER : NODE_PLACEHOLDER);
    }
    free(tops);
    return !ranged->nodes.table.failed;
}

bool tree_cut(struct tree *tree, uint32_t depth)
{
    struct tree cut;
    struct {
        uint32_t node;
        uint32_t depth;
    } *moved = tree_init(&cut, tree->run) ? calloc(tree->nodes.count, sizeof *moved) : NULL;
    for (uint32_t i = 1; moved && i < tree->nodes.count; i++) {
        struct node node = tree->nodes.at[i];
        moved[i] = moved[node.parent];
        node.parent = moved[i].node;
        if (moved[i].depth++ < depth)
            moved[i].node = table_add(&cut.nodes.table, &node);
    }
    for (uint32_t leaf = 1; moved && leaf < tree->run->leaves.count; leaf++)
        cut.leaf_nodes[leaf] = moved[tree->leaf_nodes[leaf]].node;
    bool whole = moved && !cut.nodes.table.failed;
    cut.is_bottom_up = tree->is_bottom_up;
    free(moved);
    tree_free(tree);
    *tree = cut;
    return whole;
}

int64_t *tree_exclusive(const struct tree *tree, uint32_t metric)
{
    const struct run *run = tree->run;
    int64_t *values = run_empty_values(run, metric, tree->nodes.count);
    for (uint32_t i = 1; values && i < run->samples.count; i++) {
        const struct run_sample *sample = &run->samples.at[i];
        if (sample->metric == metric)
            combine_into(&values[tree->leaf_nodes[sample->leaf]], run->metrics.at[metric].combine,
                         sample->value);
    }
    return values;
}

int64_t *tree_inclusive(const struct tree *tree, uint32_t metric)
{
    int64_t *values = tree_exclusive(tree, metric);
    for (uint32_t i = tree->nodes.count - 1; values && i > 0; i--)
        combine_into(&values[tree->nodes.at[i].parent], tree->run->metrics.at[metric].combine,
                     values[i]);
    return values;
}

/* `children` has room for them all. */
static void order_children(struct tree_links *links, uint32_t parent, uint32_t *children,
                           const int64_t *values, const int64_t *ties)
{
    uint32_t count = 0;
    for (uint32_t child = links[parent].first_child; child; child = links[child].next_sibling)
        children[count++] = child;
    if (count < 2)
        return;
    sort_by_values(children, count, values, ties);
    links[parent].first_child = children[0];
    for (uint32_t i = 0; i < count; i++)
        links[children[i]].next_sibling = i + 1 < count ? children[i + 1] : 0;
}

struct tree_links *tree_order(const struct tree *tree, const int64_t *values, const int64_t *ties)
{
    uint32_t *children = malloc(tree->nodes.count * sizeof *children);
    struct tree_links *links = children ? calloc(tree->nodes.count, sizeof *links) : NULL;
    for (uint32_t i = tree->nodes.count - 1; links && i > 0; i--) {
        struct tree_links *parent = &links[tree->nodes.at[i].parent];
        links[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
    for (uint32_t i = 0; links && values && i < tree->nodes.count; i++)
        order_children(links, i, children, values, ties);
    free(children);
    return links;
}

uint32_t tree_next(const struct tree *tree, const struct tree_links *links, uint32_t node)
{
    if (links[node].first_child)
        return links[node].first_child;
    while (node && !links[node].next_sibling)
        node = tree->nodes.at[node].parent;
    return links[node].next_sibling;
}

static void write_field(FILE *out, const char *text)
{
    for (const char *semicolon; (semicolon = strchr(text, ';')); text = semicolon + 1)
        fprintf(out, "%.*s\\x3b", (int)(semicolon - text), text);
    fputs(text, out);
}

void tree_write_path(FILE *out, const struct tree *tree, uint32_t node, bool with_lines)
{
    const struct node *last = &tree->nodes.at[node];
    if (last->parent) {
        tree_write_path(out, tree, last->parent, with_lines);
        if (with_lines && last->file) {
            fputs(" (", out);
            write_field(out, basename(last->file));
            fprintf(out, ":%u)", last->line);
        }
        fputc(';', out);
    }
    if (last->name)
        write_field(out, last->name);
}
