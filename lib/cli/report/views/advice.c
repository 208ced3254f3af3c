/* The advice view: each finding with its path, its evidence and its remedy. */
#include "lib/analysis/views/advice.h"
#include "lib/analysis/views/idle_words.h"
#include "lib/cli/common/colour.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/path_text.h"
#include "lib/cli/report/views/items.h"
#include "lib/export/common/findings_json.h"
#include "lib/export/common/json.h"

enum {
    SHOWN_FINDINGS = 10
};

static void print_finding(const struct report *report, const struct finding *finding, uint32_t rank)
{
    print_heading("%s%u. %s at stake: %s", rank > 1 ? "\n" : "", rank,
                  human_value(finding->ns, CCT_UNIT_NANOSECONDS).text, finding->title);
    if (finding->node) {
        const char *call = operation_words(&report->run->strings, report->tree, finding->node);
        size_t width = text_width() - print_item_label("call");
        puts(view_name(report, call, width));
        print_path(report, finding->node, print_item_label("path"));
    }
    if (finding->paths > 1) {
        print_item_label("");
        printf("and %s more from the same line\n", human_count(finding->paths - 1).text);
    }
    print_ranges_item(report, finding->ranges, finding->has_other_ranges);
    print_wrapped(finding->evidence, print_item_label("evidence"));
    print_wrapped(finding->remedy, print_item_label("remedy"));
}

static void print_findings(const struct report *report, const struct advice *advice)
{
    uint32_t shown = 0;
    uint32_t idle = 0;
    uint32_t minor = 0;
    for (const struct finding *at = advice->at + 1; at < advice->at + advice->count; at++) {
        if (at->is_minor && !report->all) {
            minor++;
        } else if (shown < SHOWN_FINDINGS || report->all) {
            print_finding(report, at, ++shown);
            idle += at->is_idle_time;
        }
    }
    uint32_t rest = advice->count - 1 - shown;
    bool may_overlap = idle > 0 && idle < shown;
    if (shown == 0)
        puts(minor ? "No findings that matter." : "No findings.");
    else if (rest || may_overlap)
        putchar('\n');
    if (may_overlap)
        puts("A call's own time can be idle time too, so do not add the two kinds of stake.");
    if (rest > minor)
        printf("--all shows %s more.\n", human_count(rest - minor).text);
    if (minor)
        printf("--all shows %s with less than %d%% of the wall time at stake.\n",
               human_count(minor).text, MINOR_PERCENT_OF_WALL);
    if (report->run->metrics.at[CCT_M_IDLE_NS].absent)
        puts("Idle time was not recorded, and so not judged.");
}

static bool print_advice(const struct report *report)
{
    struct advice advice;
    bool built = advice_build(&advice, report->run, report->tree, report->error);
    if (built)
        print_findings(report, &advice);
    table_free(&advice.table);
    return built;
}

static bool json_advice(const struct report *report)
{
    struct findings_request request = {report->run, report->tree, 0, report->depth};
    return json_print("", json_of_advice(&request, report->error), JSON_EMBED);
}

const struct view advice_view = {
    .name = "advice",
    .help = "what to fix first, with its line, evidence and remedy",
    .time_metric = CCT_M_DEVICE_NS,
    .count_metric = CCT_M_OPERATIONS,
    .with_sites = true,
    .has_own_order = true,
    .keeps_leaves = true,
    .print = print_advice,
    .json = json_advice,
};
