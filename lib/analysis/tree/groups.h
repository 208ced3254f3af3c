/* A tree's nodes gathered by name: all calls of one function, or all launches of one kernel. */
#ifndef ANALYSIS_TREE_GROUPS_H
#define ANALYSIS_TREE_GROUPS_H

#include "lib/analysis/tree/tree.h"

enum grouping {
    BY_FUNCTION,
    BY_KERNEL,
};

static inline bool groups_take(enum grouping grouping, enum node_kind kind)
{
    if (grouping == BY_KERNEL)
        return kind == NODE_KERNEL;
    return kind != NODE_ROOT && kind != NODE_PLACEHOLDER && kind != NODE_KERNEL;
}

struct group {
    const char *name;
    /* How many different paths reach it. */
    uint32_t paths;
    uint32_t open_calls;
};

struct group_member {
    uint32_t group;
    /* False for a call made under another call of the same function. */
    bool outermost;
};

struct groups {
    const struct tree *tree;
    TABLE_OF(struct group);
    /* One for each node. */
    struct group_member *members;
};

/* Free the groups whether or not this succeeds. */
bool groups_build(struct groups *groups, const struct tree *tree, enum grouping grouping);
void groups_free(struct groups *groups);

/* One value for each group, counted once under recursion. The caller frees them; NULL on failure.
 */
int64_t *groups_inclusive(const struct groups *groups, uint32_t metric);

/* The same for the GPU calls that each function makes itself. */
int64_t *groups_self(const struct groups *groups, uint32_t metric);

#endif
