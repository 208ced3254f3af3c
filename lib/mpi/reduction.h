/* Joins the ranks' sums, paths and stored names in a binomial tree, until the root has all. */
#ifndef MPI_REDUCTION_H
#define MPI_REDUCTION_H

#include "lib/export/merged/merged.h"

/* Every rank calls it. One that fails still takes part, so that no other waits for ever. */
bool reduction_run(struct merging *merging, struct cct_error *error);

#endif
