/* The parts of a JSON report that describe more than a metric. Each gives NULL if memory is short.
 */
#ifndef CLI_REPORT_COMMON_TREE_JSON_H
#define CLI_REPORT_COMMON_TREE_JSON_H

#include "lib/analysis/views/ranks.h"

#include <jansson.h>

json_t *json_of_range(const struct run_range *range);

/* An object with the kernel's "configurations" and "functions". */
json_t *json_of_kernel(const struct run *run, const char *kernel);

/* For each node, NULL or a list of the sorts of memory at it. The caller frees them all. */
json_t **json_of_memory(const struct tree *tree);

json_t *json_of_ranks(const struct run *run, const struct ranks *ranks);
json_t *json_of_spread(const struct ranks *ranks, uint32_t node);

#endif
