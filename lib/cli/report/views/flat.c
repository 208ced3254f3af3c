/* The flat view: a row for each function. */
#include "lib/cli/report/common/group_json.h"
#include "lib/cli/report/common/group_text.h"

static bool print_flat(const struct report *report)
{
    struct group_table table = {
        .grouping = BY_FUNCTION,
        .heading = "function",
        .columns = {metric_column(report, report->metric), {"self", report->metric, SELF, NULL}},
    };
    if (report->metric != view_count_metric(report))
        table.columns[2] = metric_column(report, view_count_metric(report));
    return print_groups(report, &table);
}

static bool json_flat(const struct report *report)
{
    return json_groups(report, &(struct group_list){BY_FUNCTION, "functions", .with_self = true});
}

const struct view flat_view = {
    .name = "flat",
    .help = "functions, each counted once under recursion",
    .time_metric = CCT_M_DEVICE_NS,
    .count_metric = CCT_M_OPERATIONS,
    .print = print_flat,
    .json = json_flat,
};
