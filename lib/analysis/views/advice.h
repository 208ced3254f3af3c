/* What to fix first: the known kinds of waste in a run, each at a line of the program's. */
#ifndef ANALYSIS_VIEWS_ADVICE_H
#define ANALYSIS_VIEWS_ADVICE_H

#include "lib/analysis/views/advice_rules.h"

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
