/* Folds the tree again only when the job has reached new paths, and sums and sorts each time. */
#include "lib/cli/top/hotspots.h"

#include "cct/base/hash.h"

#include <stdlib.h>

/* One node for each line of the program and what it does there, whichever path leads to it. */
static bool flatten(struct tree *flat, const struct tree *tree, struct string_pool *strings)
{
    if (!tree_init(flat, tree->run))
        return false;
    const struct node *nodes = tree->nodes.at;
    for (uint32_t leaf = 1; leaf < tree->run->leaves.count; leaf++) {
        uint32_t end = tree->leaf_nodes[leaf];
        const struct node *call = &nodes[tree_call_of(tree, end)];
        /* Until the names are joined below, `module` holds the caller's. */
        struct node node = {nodes[end].kind == NODE_KERNEL ? nodes[end].name : call->name,
                            nodes[call->parent].name, call->file, call->line,
                            .kind = nodes[end].kind == NODE_KERNEL ? NODE_KERNEL : call->kind};
        flat->leaf_nodes[leaf] = end ? table_add(&flat->nodes.table, &node) : 0;
    }
    for (struct node *node = flat->nodes.at + 1; node < flat->nodes.at + flat->nodes.count;
         node++) {
        if (node->module)
            node->name = pool_format(strings, "%s in %s", node->name, node->module);
        node->module = NULL;
    }
    return !flat->nodes.table.failed && !strings->failed;
}

static bool make_tree(struct hotspots *hotspots)
{
    tree_free(&hotspots->tree);
    if (!tree_fold(&hotspots->tree, &hotspots->sampler->live.paths.tree, &hotspots->fold.folding) ||
        (hotspots->fold.depth && !tree_cut(&hotspots->tree, hotspots->fold.depth)))
        return false;
    if (!hotspots->is_flat)
        return true;
    struct tree folded = hotspots->tree;
    bool whole = flatten(&hotspots->tree, &folded, &hotspots->labels);
    tree_free(&folded);
    return whole;
}

static bool rebuild(struct hotspots *hotspots)
{
    if (!make_tree(hotspots))
        return false;
    free(hotspots->identities);
    free(hotspots->values);
    hotspots->identities = calloc(hotspots->tree.nodes.count, sizeof *hotspots->identities);
    hotspots->values = calloc(hotspots->tree.nodes.count, sizeof *hotspots->values);
    for (uint32_t i = 1; hotspots->identities && i < hotspots->tree.nodes.count; i++) {
        const struct node *node = &hotspots->tree.nodes.at[i];
        uint64_t hash = cct_hash_word(hotspots->identities[node->parent], (uintptr_t)node->name);
        hotspots->identities[i] =
            cct_hash_word(cct_hash_word(hash, (uintptr_t)node->file), node->line);
    }
    hotspots->runs = hotspots->sampler->runs;
    hotspots->leaves = hotspots->sampler->leaves.count;
    hotspots->was_flat = hotspots->is_flat;
    return hotspots->identities && hotspots->values;
}

static void add_values(const struct sampler *sampler, struct sampled_values *total,
                       const struct sampled_values *part)
{
    for (enum column column = 0; column < COLUMNS; column++) {
        combine_into(&total->now[column], column_metric(sampler, column)->combine,
                     part->now[column]);
        combine_into(&total->before[column], CCT_SUM, part->before[column]);
    }
}

static void sum_values(struct hotspots *hotspots)
{
    const struct sampler *sampler = hotspots->sampler;
    struct sampled_values empty = {0};
    for (enum column column = 0; column < COLUMNS; column++)
        empty.now[column] = cct_empty_value(column_metric(sampler, column)->combine);
    for (uint32_t i = 0; i < hotspots->tree.nodes.count; i++)
        hotspots->values[i] = empty;
    for (uint32_t leaf = 1; leaf < hotspots->leaves; leaf++)
        add_values(sampler, &hotspots->values[hotspots->tree.leaf_nodes[leaf]],
                   &sampler->leaves.at[leaf]);
    for (uint32_t i = hotspots->tree.nodes.count - 1; i > 0; i--)
        add_values(sampler, &hotspots->values[hotspots->tree.nodes.at[i].parent],
                   &hotspots->values[i]);
}

int64_t hotspots_value(const struct hotspots *hotspots, uint32_t node, enum column column)
{
    const struct sampled_values *values = &hotspots->values[node];
    if (hotspots->shows_totals || column_is_level(hotspots->sampler, column))
        return shown_value(values->now[column]);
    return (int64_t)((uint64_t)values->now[column] - (uint64_t)values->before[column]);
}

static struct tree_links *sort_nodes(const struct hotspots *hotspots)
{
    uint32_t count = hotspots->tree.nodes.count;
    int64_t *values = calloc(count, sizeof *values);
    int64_t *ties = calloc(count, sizeof *ties);
    for (uint32_t i = 1; values && ties && i < count; i++) {
        values[i] = hotspots_value(hotspots, i, hotspots->order);
        ties[i] = hotspots_value(hotspots, i, COLUMN_CHOSEN);
    }
    struct tree_links *links = values && ties ? tree_order(&hotspots->tree, values, ties) : NULL;
    free(values);
    free(ties);
    return links;
}

static bool is_closed(const struct hotspots *hotspots, uint32_t node)
{
    struct branch branch = {.identity = hotspots->identities[node]};
    return hotspots->branches.at[table_find(&hotspots->branches.table, &branch)].is_closed;
}

/* A call's only placeholder says nothing more than the call does. */
static uint32_t first_shown_child(const struct hotspots *hotspots, const struct tree_links *links,
                                  uint32_t node)
{
    const struct node *nodes = hotspots->tree.nodes.at;
    uint32_t child = links[node].first_child;
    bool is_idle = nodes[node].kind == NODE_API && nodes[child].kind == NODE_PLACEHOLDER &&
                   !links[child].next_sibling && !hotspots->fold.folding.all;
    return is_idle ? links[child].first_child : child;
}

static void list_children(struct hotspots *hotspots, const struct tree_links *links,
                          uint32_t parent, uint32_t depth)
{
    uint32_t node = first_shown_child(hotspots, links, parent);
    bool forks = parent && links[node].next_sibling;
    for (; node; node = links[node].next_sibling) {
        struct hotspot_line line = {node, depth + forks, forks,
                                    first_shown_child(hotspots, links, node) != 0,
                                    is_closed(hotspots, node)};
        table_add(&hotspots->lines.table, &line);
        if (!line.is_closed)
            list_children(hotspots, links, node, line.depth);
    }
}

bool hotspots_update(struct hotspots *hotspots)
{
    table_free(&hotspots->lines.table);
    if (!LIST_INIT(hotspots->lines) ||
        (!hotspots->branches.at && !TABLE_INIT(hotspots->branches, identity)))
        return false;
    if (hotspots->sampler->state == JOB_WAITING)
        return true;
    bool is_stale = hotspots->runs != hotspots->sampler->runs ||
                    hotspots->leaves != hotspots->sampler->leaves.count ||
                    hotspots->was_flat != hotspots->is_flat;
    if (is_stale && !rebuild(hotspots))
        return false;
    sum_values(hotspots);
    struct tree_links *links = sort_nodes(hotspots);
    if (!links)
        return false;
    list_children(hotspots, links, 0, 0);
    free(links);
    return !hotspots->lines.table.failed && !hotspots->branches.table.failed;
}

void hotspots_set_closed(struct hotspots *hotspots, uint32_t node, bool is_closed)
{
    uint32_t index = table_add(&hotspots->branches.table,
                               &(struct branch){.identity = hotspots->identities[node]});
    hotspots->branches.at[index].is_closed = is_closed;
}

void hotspots_open_all(struct hotspots *hotspots)
{
    for (uint32_t i = 1; i < hotspots->branches.count; i++)
        hotspots->branches.at[i].is_closed = false;
}

void hotspots_free(struct hotspots *hotspots)
{
    tree_free(&hotspots->tree);
    pool_free(&hotspots->labels);
    free(hotspots->identities);
    free(hotspots->values);
    table_free(&hotspots->branches.table);
    table_free(&hotspots->lines.table);
}
