/* Finds each group's outermost nodes in one depth-first pass, and adds up their values. */
#include "lib/analysis/tree/groups.h"

#include <stdlib.h>

static void enter(struct groups *groups, uint32_t node, enum grouping grouping)
{
    const struct node *entered = &groups->tree->nodes.at[node];
    if (!groups_take(grouping, entered->kind))
        return;
    uint32_t id = table_add(&groups->table, &(struct group){.name = entered->name});
    groups->at[id].paths++;
    groups->members[node] = (struct group_member){id, groups->at[id].open_calls++ == 0};
}

bool groups_build(struct groups *groups, const struct tree *tree, enum grouping grouping)
{
    *groups = (struct groups){.tree = tree,
                              .members = calloc(tree->nodes.count, sizeof *groups->members)};
    struct tree_links *links =
        groups->members && TABLE_INIT(*groups, name) ? tree_order(tree, NULL, NULL) : NULL;
    if (!links)
        return false;
    for (uint32_t last = 0, node; (node = tree_next(tree, links, last)); last = node) {
        for (; last != tree->nodes.at[node].parent; last = tree->nodes.at[last].parent)
            groups->at[groups->members[last].group].open_calls--;
        enter(groups, node, grouping);
    }
    free(links);
    return !groups->table.failed;
}

void groups_free(struct groups *groups)
{
    table_free(&groups->table);
    free(groups->members);
}

typedef uint32_t owner_function(const struct groups *groups, uint32_t node);

/* Consumes `by_node`. */
static int64_t *gather(const struct groups *groups, uint32_t metric, int64_t *by_node,
                       owner_function *owner)
{
    const struct run *run = groups->tree->run;
    int64_t *values = by_node ? run_empty_values(run, metric, groups->count) : NULL;
    for (uint32_t node = 1; values && node < groups->tree->nodes.count; node++)
        combine_into(&values[owner(groups, node)], run->metrics.at[metric].combine, by_node[node]);
    free(by_node);
    return values;
}

static uint32_t group_if_outermost(const struct groups *groups, uint32_t node)
{
    return groups->members[node].outermost ? groups->members[node].group : 0;
}

static uint32_t group_of_caller(const struct groups *groups, uint32_t node)
{
    const struct node *nodes = groups->tree->nodes.at;
    while (nodes[node].kind >= NODE_STUB)
        node = nodes[node].parent;
    return groups->members[node].group;
}

int64_t *groups_inclusive(const struct groups *groups, uint32_t metric)
{
    return gather(groups, metric, tree_inclusive(groups->tree, metric), group_if_outermost);
}

int64_t *groups_self(const struct groups *groups, uint32_t metric)
{
    return gather(groups, metric, tree_exclusive(groups->tree, metric), group_of_caller);
}
