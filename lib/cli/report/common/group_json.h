/* A report's tree as a JSON list of its functions or kernels. */
#ifndef CLI_REPORT_COMMON_GROUP_JSON_H
#define CLI_REPORT_COMMON_GROUP_JSON_H

#include "lib/analysis/tree/groups.h"
#include "lib/cli/report/common/view.h"

#include <jansson.h>

struct group_list {
    enum grouping grouping;
    const char *key;
    bool with_self;
    /* Unless NULL, gives an object with more members for the group. */
    json_t *(*details)(const struct run *run, const char *name);
};

bool json_groups(const struct report *report, const struct group_list *list);

#endif
