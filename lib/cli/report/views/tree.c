/* The tree view: the call paths as they are. */
#include "lib/cli/report/common/tree_json.h"
#include "lib/cli/report/common/tree_text.h"

static bool print_tree(const struct report *report)
{
    bool is_idle = view_count_metric(report) == CCT_M_GAPS;
    return print_outline(report, NULL,
                         is_idle ? "path of the call after the gap" : CALL_PATH_HEADING);
}

const struct view tree_view = {
    .name = "tree",
    .help = "call paths from main down (the default)",
    .time_metric = CCT_M_DEVICE_NS,
    .count_metric = CCT_M_OPERATIONS,
    .leaf_metrics = (const uint32_t[]){CCT_M_DEVICE_NS, CCT_M_OPERATIONS, CCT_M_FAILED_CALLS, 0},
    .measure = measure_outline,
    .print = print_tree,
    .json = json_tree,
};
