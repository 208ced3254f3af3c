/* The branches of a tree that are worth a line, hottest first, and how much each weighs. */
#ifndef CLI_REPORT_COMMON_BRANCHES_H
#define CLI_REPORT_COMMON_BRANCHES_H

#include "lib/analysis/tree/tree.h"

struct branches_request {
    const struct tree *tree;
    uint32_t metric;
    /* Leaves none out. */
    bool all;
};

struct branches {
    struct branches_request request;
    /* Each has a value for every node. */
    int64_t *values;
    int64_t *operations;
    int64_t *failures;
    /* One of the first two: the operations, if no path has a value. */
    const int64_t *weights;
    double whole;
    /* Without the branches that weigh nothing, unless a call failed in them. */
    struct tree_links *links;
    /* How many operations went with those. */
    int64_t dropped_operations;
};

/* Free them whether or not this succeeds. */
bool branches_build(struct branches *branches, struct branches_request request);
void branches_free(struct branches *branches);

/* A node's part, from 0 to 1, of the paths in focus. */
double branch_share(const struct branches *branches, uint32_t node);

/* The same for it and its later siblings together; 0 for node 0. */
double siblings_share(const struct branches *branches, uint32_t node);

#endif
