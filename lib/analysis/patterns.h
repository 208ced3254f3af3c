/* The names that --focus and --hide pick out. */
#ifndef ANALYSIS_PATTERNS_H
#define ANALYSIS_PATTERNS_H

#include "lib/analysis/tree.h"

enum {
    MAX_PATTERNS = 64
};

struct patterns {
    const char *at[MAX_PATTERNS];
    unsigned count;
    /* Set for each one that has met a name. */
    bool matched[MAX_PATTERNS];
};

/* Each is set where a pattern matches. */
struct picked {
    bool *nodes;
    bool *ranges;
};

/*
 * A pattern picks the functions, kernels, modules and ranges that have just that name. If none has,
 * it picks the names that contain it; and if none does, it is an extended regular expression.
 * Free the result whether or not this succeeds.
 */
bool patterns_pick(struct picked *picked, struct patterns *patterns, const struct tree *tree);
void picked_free(struct picked *picked);

#endif
