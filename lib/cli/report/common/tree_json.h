/* A report's tree as the JSON member "nodes". */
#ifndef CLI_REPORT_COMMON_TREE_JSON_H
#define CLI_REPORT_COMMON_TREE_JSON_H

#include "lib/cli/report/common/view.h"

#include <jansson.h>

/* Adds members to a node's object, as json_with_member does. */
typedef json_t *node_extender(json_t *object, uint32_t node, const void *data);

bool json_tree(const struct report *report);
bool json_tree_with(const struct report *report, node_extender *extend, const void *data);

#endif
