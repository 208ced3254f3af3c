/* A tree without the frames that are not the program's own, so that its lines stand out. */
#ifndef ANALYSIS_TREE_FOLD_H
#define ANALYSIS_TREE_FOLD_H

#include "lib/analysis/tree/patterns.h"

struct folding {
    /* Keeps the frames of runtimes and frameworks. */
    bool all;
    /* Only the paths through these are kept, unless there are none. */
    struct patterns focus;
    /* These are folded too. */
    struct patterns hide;
};

/*
 * What a folded frame called takes its place, and the line that called it. Values are unchanged,
 * except that those outside the focus stay at the root. Free the result either way. It may be
 * `tree` itself, which takes half the memory.
 */
bool tree_fold(struct tree *folded, const struct tree *tree, struct folding *folding);

/* Only sets each pattern's `has_matched`, as folding does. False when memory is short. */
bool folding_match(struct folding *folding, const struct tree *tree);

/*
 * The node of the call with which the program began an operation. Its `file` and `line` are the
 * program's own, and its parent is the function that they lie in.
 */
static inline uint32_t tree_call_of(const struct tree *tree, uint32_t node)
{
    const struct node *nodes = tree->nodes.at;
    while (nodes[nodes[node].parent].kind >= NODE_STUB)
        node = nodes[node].parent;
    return node;
}

/* That call's place as file:line, or its function's name where no line is known. */
const char *tree_place_of(struct string_pool *strings, const struct tree *tree, uint32_t node);

#endif
