/* Readable names for kernels that have no label, and are known by the types of their functors. */
#ifndef ANALYSIS_MERGE_FUNCTOR_NAMES_H
#define ANALYSIS_MERGE_FUNCTOR_NAMES_H

#include "lib/analysis/util/string_pool.h"

/* NULL if `stored` is no such name, or is as readable as it gets. */
const char *functor_name(struct string_pool *strings, const char *stored);

#endif
