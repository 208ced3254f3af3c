/* A tree of named calls over a run's leaves: what every view and export is made from. */
#ifndef ANALYSIS_TREE_TREE_H
#define ANALYSIS_TREE_TREE_H

#include "lib/analysis/run/run.h"
#include "lib/analysis/util/order.h"

enum node_kind {
    NODE_ROOT,
    /* <partial call path> and the like. */
    NODE_MARKER,
    /* Its `line` is its index among the run's ranges. */
    NODE_RANGE,
    NODE_FUNCTION,
    /* A frame known only by module and offset. */
    NODE_ADDRESS,
    /* A function that nvcc generated for a launch. */
    NODE_STUB,
    /* The GPU call that the user made. */
    NODE_API,
    NODE_PLACEHOLDER,
    NODE_KERNEL,
};

/* Whether it stands for code of the host. */
static inline bool node_kind_is_frame(enum node_kind kind)
{
    return kind >= NODE_FUNCTION && kind <= NODE_API;
}

/* A marker's name is one of the few constants, so its address tells it. */
extern const char partial_marker[];
extern const char backward_marker[];

/* As JSON and the exports name it. */
const char *node_kind_name(enum node_kind kind);

/* Node 0 is the root, and parents come before their children. */
struct node {
    const char *name;
    const char *module;
    /* The line that calls this node; in a tree of callers, the line in it that calls its parent. */
    const char *file;
    uint32_t line;
    uint32_t parent;
    enum node_kind kind;
    /* These tell no nodes apart: they are those of the first frame that reached it, if any did. */
    bool inlined;
    cct_frame frame;
};

struct tree {
    const struct run *run;
    TABLE_OF(struct node) nodes;
    /* The node at which each of the run's leaves ends; 0 for one outside a folded tree's focus. */
    uint32_t *leaf_nodes;
    /* It is a tree of callers. */
    bool is_bottom_up;
};

/* Where a context ends in a tree. */
struct context_place {
    const char *file;
    uint32_t line;
    uint32_t node;
    /* The node is a region or a task, and an outlined function that follows is its own. */
    bool awaits_body;
};

/* Where the node is called. */
static inline struct context_place place_of_call(const struct node *node)
{
    return (struct context_place){node->file, node->line, node->parent, false};
}

/* Free the tree whether or not this succeeds; likewise after the functions that make one. */
bool tree_init(struct tree *tree, const struct run *run);
void tree_free(struct tree *tree);

/* The same paths with the calls that differ only in their lines merged. */
bool tree_without_lines(struct tree *merged, const struct tree *tree);

/* The same paths upside down: kernels and operations first, then who called them. */
bool tree_of_callers(struct tree *callers, const struct tree *tree);

/* The open ranges first; then the same paths, or only the operations at their ends. */
bool tree_under_ranges(struct tree *ranged, const struct tree *tree, bool with_paths);

/* Keeps the top `depth` levels, and ends deeper paths there. False when memory is short. */
bool tree_cut(struct tree *tree, uint32_t depth);

/* One value for each node, for the caller to free. NULL when memory is short. See shown_value. */
int64_t *tree_exclusive(const struct tree *tree, uint32_t metric);
int64_t *tree_inclusive(const struct tree *tree, uint32_t metric);

struct tree_links {
    uint32_t first_child;
    uint32_t next_sibling;
};

/* Each node's children as order_by_values has them, for the caller to free. */
struct tree_links *tree_order(const struct tree *tree, const int64_t *values, const int64_t *ties);

/* The node after `node` in depth-first order, or 0 at the end. */
uint32_t tree_next(const struct tree *tree, const struct tree_links *links, uint32_t node);

/* Writes the names from the root down to `node`, with semicolons between and \x3b for any within.
 */
void tree_write_path(FILE *out, const struct tree *tree, uint32_t node, bool with_lines);

#endif
