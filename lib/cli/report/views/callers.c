/* The callers view: the tree, bottom up. */
#include "lib/cli/report/common/tree_json.h"
#include "lib/cli/report/common/tree_text.h"

static bool print_callers(const struct report *report)
{
    bool is_idle = view_count_metric(report) == CCT_M_GAPS;
    return print_outline(
        report, NULL, is_idle ? "what ended the gap, its callers" : "operation, then its callers");
}

const struct view callers_view = {
    .name = "callers",
    .help = "kernels and operations, and under each who called it",
    .time_metric = CCT_M_DEVICE_NS,
    .count_metric = CCT_M_OPERATIONS,
    .arrange = tree_of_callers,
    .measure = measure_outline,
    .print = print_callers,
    .json = json_tree,
};
