/* Which allocations fill the pool of a caching allocator, which keeps them until the exit. */
#ifndef ANALYSIS_VIEWS_CACHING_ALLOCATORS_H
#define ANALYSIS_VIEWS_CACHING_ALLOCATORS_H

#include "lib/analysis/run/run.h"

/*
 * For each context, whether its path goes through one; for the caller to free. NULL when memory is
 * short. The run's frames have been named.
 */
bool *contexts_in_caching_allocators(const struct run *run);

#endif
