/* The names that --focus and --hide pick out. */
#ifndef ANALYSIS_TREE_PATTERNS_H
#define ANALYSIS_TREE_PATTERNS_H

#include "lib/analysis/tree/tree.h"

enum {
    MAX_PATTERNS = 64
};

/* A name, or an extended regular expression. What it means never depends on what a run has. */
struct pattern {
    const char *text;
    bool is_regex;
    bool has_matched;
};

struct patterns {
    struct pattern at[MAX_PATTERNS];
    unsigned count;
};

/* Each is set where a pattern matches. */
struct picked {
    bool *nodes;
    bool *ranges;
};

/* False, with the cause, for a malformed expression. */
bool pattern_check(const struct pattern *pattern, struct cct_error *error);

enum pickable {
    /* Functions and libraries. */
    PICK_FRAMES,
    /* Kernels and ranges too. */
    PICK_ANY,
};

/* Free the result whether or not this succeeds. */
bool patterns_pick(struct picked *picked, struct patterns *patterns, const struct tree *tree,
                   enum pickable pickable);
void picked_free(struct picked *picked);

#endif
