/* The ranges view: the operations under their NVTX ranges. */
#include "lib/cli/report/common/tree_json.h"
#include "lib/cli/report/common/tree_text.h"

static bool arrange_by_ranges(struct tree *ranged, const struct tree *tree)
{
    return tree_under_ranges(ranged, tree, false);
}

static bool print_ranges(const struct report *report)
{
    if (report->run->ranges.count == 1) {
        puts("No operation was inside an NVTX range.");
        return true;
    }
    return print_outline(report, NULL, "range, then its operations");
}

const struct view ranges_view = {
    .name = "ranges",
    .help = "NVTX ranges as they nest, and the operations in each",
    .time_metric = CCT_M_DEVICE_NS,
    .count_metric = CCT_M_OPERATIONS,
    .arrange = arrange_by_ranges,
    .print = print_ranges,
    .json = json_tree,
};
