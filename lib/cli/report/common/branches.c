/* Orders each node's children, and unlinks those under which nothing has a value. */
#include "lib/cli/report/common/branches.h"

#include <stdlib.h>

static double weight_of(const struct branches *branches, uint32_t node)
{
    double weight = (double)shown_value(branches->weights[node]);
    return weight < 0 ? -weight : weight;
}

static double siblings_weight(const struct branches *branches, uint32_t node)
{
    double weight = 0;
    for (; node; node = branches->links[node].next_sibling)
        weight += weight_of(branches, node);
    return weight;
}

double branch_share(const struct branches *branches, uint32_t node)
{
    return branches->whole > 0 ? weight_of(branches, node) / branches->whole : 0;
}

double siblings_share(const struct branches *branches, uint32_t node)
{
    return branches->whole > 0 ? siblings_weight(branches, node) / branches->whole : 0;
}

/* Every node is looked at, since a program's own values can cancel out in a sum. */
static bool is_any_set(const struct tree *tree, const int64_t *values)
{
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        if (shown_value(values[node]) != 0)
            return true;
    }
    return false;
}

static bool is_worth_a_line(const struct branches *branches, uint32_t node)
{
    return weight_of(branches, node) > 0 || branches->failures[node] > 0 ||
           branches->links[node].first_child;
}

/* From the last node to the first, so that a node's children have been judged before it is. */
static void drop_weightless(struct branches *branches)
{
    const struct tree *tree = branches->request.tree;
    for (uint32_t parent = tree->nodes.count; parent-- > 0;) {
        int64_t dropped = 0;
        for (uint32_t *link = &branches->links[parent].first_child; *link;) {
            uint32_t child = *link;
            if (is_worth_a_line(branches, child)) {
                link = &branches->links[child].next_sibling;
                continue;
            }
            combine_into(&dropped, CCT_SUM, branches->operations[child]);
            *link = branches->links[child].next_sibling;
        }
        if (!parent || is_worth_a_line(branches, parent))
            combine_into(&branches->dropped_operations, CCT_SUM, dropped);
    }
}

bool branches_build(struct branches *branches, struct branches_request request)
{
    const struct tree *tree = request.tree;
    *branches = (struct branches){
        .request = request,
        .values = tree_inclusive(tree, request.metric),
        .operations = tree_inclusive(tree, CCT_M_OPERATIONS),
        .failures = tree_inclusive(tree, CCT_M_FAILED_CALLS),
    };
    if (!branches->values || !branches->operations || !branches->failures)
        return false;
    branches->links = tree_order(tree, branches->values, branches->operations);
    if (!branches->links)
        return false;
    branches->weights =
        is_any_set(tree, branches->values) ? branches->values : branches->operations;
    if (!request.all && is_any_set(tree, branches->weights))
        drop_weightless(branches);
    branches->whole = siblings_weight(branches, branches->links[0].first_child);
    return true;
}

void branches_free(struct branches *branches)
{
    free(branches->values);
    free(branches->operations);
    free(branches->failures);
    free(branches->links);
}
