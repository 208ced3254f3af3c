/* The advice view: each finding with its path, its evidence and its remedy. */
#include "lib/analysis/views/advice.h"
#include "lib/analysis/tree/fold.h"
#include "lib/cli/common/colour.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/path_text.h"
#include "lib/export/common/findings_json.h"
#include "lib/export/common/json.h"

enum {
    SHOWN_FINDINGS = 10
};

static size_t print_label(const char *label)
{
    return (size_t)printf("   %-9s ", label);
}

static void print_finding(const struct report *report, const struct finding *finding, uint32_t rank)
{
    const struct node *nodes = report->tree->nodes.at;
    const struct node *end = &nodes[finding->node];
    const char *call = nodes[tree_call_of(report->tree, finding->node)].name;
    print_heading("%u. %s at stake: %s", rank, human_value(finding->ns, CCT_UNIT_NANOSECONDS).text,
                  finding->title);
    size_t indent = print_label("call");
    print_short_name(end->kind == NODE_KERNEL
                         ? pool_format(&report->run->strings, "%s of %s", call, end->name)
                         : call,
                     text_width() - indent);
    putchar('\n');
    print_path(report, finding->node, print_label("path"));
    if (finding->paths > 1)
        printf("%*sand %s more from the same line\n", (int)indent, "",
               human_count(finding->paths - 1).text);
    print_wrapped(finding->evidence, print_label("evidence"));
    print_wrapped(finding->remedy, print_label("remedy"));
}

static bool print_advice(const struct report *report)
{
    struct advice advice;
    bool built = advice_build(&advice, report->run, report->tree, report->error);
    if (built && advice.count == 1)
        puts("No findings.");
    for (uint32_t i = 1; built && i < advice.count; i++) {
        if (i > 1)
            putchar('\n');
        if (i > SHOWN_FINDINGS && !report->all) {
            printf("--all shows %s more.\n", human_count(advice.count - i).text);
            break;
        }
        print_finding(report, &advice.at[i], i);
    }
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
