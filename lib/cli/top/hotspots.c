/* Folds the tree again only when the job has reached new paths, and sums and sorts each time. */
#include "lib/cli/top/hotspots.h"

#include "cct/base/hash.h"

#include <stdlib.h>

/* One node for each line of the program and what it does there, whichever path leads to it. */
static bool flatten(struct tree *flat, const struct tree *tree, struct string_pool *names)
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
            node->name = pool_format(names, "%s in %s", node->name, node->module);
        node->module = NULL;
    }
    return !flat->nodes.table.failed && !names->failed;
}

static bool make_tree(struct board *board)
{
    tree_free(&board->tree);
    if (!tree_fold(&board->tree, &board->sampler->live.paths.tree, &board->fold.folding) ||
        (board->fold.depth && !tree_cut(&board->tree, board->fold.depth)))
        return false;
    if (!board->is_flat)
        return true;
    struct tree folded = board->tree;
    bool whole = flatten(&board->tree, &folded, &board->labels);
    tree_free(&folded);
    return whole;
}

static bool rebuild(struct board *board)
{
    if (!make_tree(board))
        return false;
    free(board->identities);
    free(board->values);
    board->identities = calloc(board->tree.nodes.count, sizeof *board->identities);
    board->values = calloc(board->tree.nodes.count, sizeof *board->values);
    for (uint32_t i = 1; board->identities && i < board->tree.nodes.count; i++) {
        const struct node *node = &board->tree.nodes.at[i];
        uint64_t hash = cct_hash_word(board->identities[node->parent], (uintptr_t)node->name);
        board->identities[i] =
            cct_hash_word(cct_hash_word(hash, (uintptr_t)node->file), node->line);
    }
    board->runs = board->sampler->runs;
    board->leaves = board->sampler->leaves.count;
    board->was_flat = board->is_flat;
    return board->identities && board->values;
}

static void add_readings(const struct sampler *sampler, struct readings *total,
                         const struct readings *part)
{
    for (enum column column = 0; column < COLUMNS; column++) {
        combine_into(&total->now[column], column_metric(sampler, column)->combine,
                     part->now[column]);
        combine_into(&total->before[column], CCT_SUM, part->before[column]);
    }
}

static void sum_values(struct board *board)
{
    const struct sampler *sampler = board->sampler;
    struct readings empty = {0};
    for (enum column column = 0; column < COLUMNS; column++)
        empty.now[column] = cct_empty_value(column_metric(sampler, column)->combine);
    for (uint32_t i = 0; i < board->tree.nodes.count; i++)
        board->values[i] = empty;
    for (uint32_t leaf = 1; leaf < board->leaves; leaf++)
        add_readings(sampler, &board->values[board->tree.leaf_nodes[leaf]],
                     &sampler->leaves.at[leaf]);
    for (uint32_t i = board->tree.nodes.count - 1; i > 0; i--)
        add_readings(sampler, &board->values[board->tree.nodes.at[i].parent], &board->values[i]);
}

int64_t board_value(const struct board *board, uint32_t node, enum column column)
{
    const struct readings *readings = &board->values[node];
    if (board->shows_totals || column_is_level(board->sampler, column))
        return shown_value(readings->now[column]);
    return (int64_t)((uint64_t)readings->now[column] - (uint64_t)readings->before[column]);
}

static struct tree_links *sort_nodes(const struct board *board)
{
    uint32_t count = board->tree.nodes.count;
    int64_t *values = calloc(count, sizeof *values);
    int64_t *ties = calloc(count, sizeof *ties);
    for (uint32_t i = 1; values && ties && i < count; i++) {
        values[i] = board_value(board, i, board->order);
        ties[i] = board_value(board, i, COLUMN_CHOSEN);
    }
    struct tree_links *links = values && ties ? tree_order(&board->tree, values, ties) : NULL;
    free(values);
    free(ties);
    return links;
}

static bool is_closed(const struct board *board, uint32_t node)
{
    struct branch branch = {.identity = board->identities[node]};
    return board->branches.at[table_find(&board->branches.table, &branch)].is_closed;
}

/* A call's only placeholder says nothing more than the call does. */
static uint32_t first_shown_child(const struct board *board, const struct tree_links *links,
                                  uint32_t node)
{
    const struct node *nodes = board->tree.nodes.at;
    uint32_t child = links[node].first_child;
    bool is_idle = nodes[node].kind == NODE_API && nodes[child].kind == NODE_PLACEHOLDER &&
                   !links[child].next_sibling && !board->fold.folding.all;
    return is_idle ? links[child].first_child : child;
}

static void list_children(struct board *board, const struct tree_links *links, uint32_t parent,
                          uint32_t depth)
{
    uint32_t node = first_shown_child(board, links, parent);
    bool forks = parent && links[node].next_sibling;
    for (; node; node = links[node].next_sibling) {
        struct board_line line = {node, depth + forks, forks,
                                  first_shown_child(board, links, node) != 0,
                                  is_closed(board, node)};
        table_add(&board->lines.table, &line);
        if (!line.is_closed)
            list_children(board, links, node, line.depth);
    }
}

bool board_update(struct board *board)
{
    table_free(&board->lines.table);
    if (!LIST_INIT(board->lines) || (!board->branches.at && !TABLE_INIT(board->branches, identity)))
        return false;
    if (board->sampler->state == JOB_WAITING)
        return true;
    bool is_stale = board->runs != board->sampler->runs ||
                    board->leaves != board->sampler->leaves.count ||
                    board->was_flat != board->is_flat;
    if (is_stale && !rebuild(board))
        return false;
    sum_values(board);
    struct tree_links *links = sort_nodes(board);
    if (!links)
        return false;
    list_children(board, links, 0, 0);
    free(links);
    return !board->lines.table.failed && !board->branches.table.failed;
}

void board_set_closed(struct board *board, uint32_t node, bool is_closed)
{
    uint32_t index =
        table_add(&board->branches.table, &(struct branch){.identity = board->identities[node]});
    board->branches.at[index].is_closed = is_closed;
}

void board_open_all(struct board *board)
{
    for (uint32_t i = 1; i < board->branches.count; i++)
        board->branches.at[i].is_closed = false;
}

void board_free(struct board *board)
{
    tree_free(&board->tree);
    pool_free(&board->labels);
    free(board->identities);
    free(board->values);
    table_free(&board->branches.table);
    table_free(&board->lines.table);
}
