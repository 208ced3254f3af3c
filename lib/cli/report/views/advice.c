/* Prints the advice view: each finding with its path, its evidence and its remedy. */
#include "lib/analysis/views/advice.h"
#include "lib/analysis/tree/fold.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/path_text.h"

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

bool print_advice(const struct report *report)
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
