/* What to fix first: the known kinds of waste in a run, each at a line of the program's. */
#ifndef ANALYSIS_VIEWS_ADVICE_H
#define ANALYSIS_VIEWS_ADVICE_H

#include "lib/analysis/tree/tree.h"

/* All the paths on which one line breaks one rule. */
struct finding {
    const char *rule;
    const char *title;
    const char *evidence;
    const char *remedy;
    /* The path with most at stake, and how many there are. */
    uint32_t node;
    uint32_t paths;
    int64_t ns;
    int64_t count;
    int64_t bytes;
};

/* By falling time at stake. */
struct advice {
    TABLE_OF(struct finding);
};

/*
 * `run` was loaded `with_sites`; if it has several ranks, its files are read again. Free the table
 * whether or not this succeeds.
 */
bool advice_build(struct advice *advice, struct run *run, const struct tree *tree,
                  struct cct_error *error);

#endif
