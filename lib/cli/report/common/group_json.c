/* Groups are streamed, one to a line, hottest first. */
#include "lib/cli/report/common/group_json.h"

#include "lib/cli/report/common/value_matrix.h"
#include "lib/export/common/json.h"

#include <stdlib.h>

static int64_t *group_values(const void *groups, uint32_t metric)
{
    return groups_inclusive(groups, metric);
}

static int64_t *group_self_values(const void *groups, uint32_t metric)
{
    return groups_self(groups, metric);
}

bool json_groups(const struct report *report, const struct group_list *list)
{
    const struct run *run = report->tree->run;
    struct groups groups;
    struct value_matrix inclusive = {0};
    struct value_matrix self = {0};
    bool written = groups_build(&groups, report->tree, list->grouping) &&
                   matrix_fill(&inclusive, run, group_values, &groups) &&
                   (!list->with_self || matrix_fill(&self, run, group_self_values, &groups));
    uint32_t *order =
        written ? order_by_values(groups.count, inclusive.by_metric[report->metric], NULL) : NULL;
    written = order != NULL;
    printf("\"%s\": [", list->key);
    for (uint32_t i = 0; written && i + 1 < groups.count; i++) {
        const struct group *group = &groups.at[order[i]];
        json_t *object =
            json_pack("{ss sI so so*}", "name", group->name, "paths", (json_int_t)group->paths,
                      "metrics", matrix_json(&inclusive, order[i]), "self",
                      self.by_metric ? matrix_json(&self, order[i]) : NULL);
        if (list->details)
            object = json_with_members(object, list->details(run, group->name));
        written = json_print(i ? ",\n" : "\n", object, 0);
    }
    fputs("\n]", stdout);
    free(order);
    matrix_free(&inclusive);
    matrix_free(&self);
    groups_free(&groups);
    return written;
}
