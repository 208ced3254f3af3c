/* A comparison for people: the totals, the paths that changed most, and each rule's verdict. */
#include "lib/cli/common/text.h"
#include "lib/cli/common/colour.h"
#include "lib/cli/diff/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define INDENT "         "

enum {
    SHOWN_CHANGES = 8,
    SHOWN_CAUSES = 5,
    SHOWN_LOOKALIKES = 4,
    SHOWN_FRAMES = 8,
    NAME_WIDTH = 48,
};

static struct short_text signed_value(int64_t value, enum cct_unit unit)
{
    struct short_text text;
    int64_t size = value < 0 ? difference(value, 0) : value;
    snprintf(text.text, sizeof text.text, "%c%.30s", value < 0 ? '-' : '+',
             human_value(size, unit).text);
    return text;
}

static struct short_text growth(int64_t old, int64_t new)
{
    struct short_text text = {"from 0"};
    double percent = old ? 100 * (double)difference(old, new) / fabs((double)old) : 0;
    if (old)
        snprintf(text.text, sizeof text.text, fabs(percent) < 0.1 ? "%+.1g%%" : "%+.1f%%", percent);
    return text;
}

static void print_values(const struct compared_metric *metric, int64_t old, int64_t new)
{
    printf("%-19s %11s -> %-11s", metric->name, human_value(old, metric->unit).text,
           human_value(new, metric->unit).text);
    if (metric->is_exact)
        set_colour(new > old ? COLOUR_BAD : COLOUR_GOOD);
    if (old != new)
        printf(" %11s %9s", signed_value(difference(old, new), metric->unit).text,
               growth(old, new).text);
    set_colour(COLOUR_PLAIN);
    putchar('\n');
}

static void print_total(const struct compared_metric *metric)
{
    fputs(INDENT, stdout);
    print_values(metric, metric->totals[OLD], metric->totals[NEW]);
}

static void print_totals(const struct diff *diff, bool paths_differ)
{
    const struct compared_metric *metrics = diff->comparison->metrics.at;
    unsigned changed = 0;
    for (uint32_t id = 1; id < diff->comparison->metrics.count; id++) {
        bool is_asked = id == diff->metric && metrics[id].unit != CCT_UNIT_NANOSECONDS;
        if (!(metrics[id].is_exact || is_asked) ||
            metrics[id].totals[OLD] == metrics[id].totals[NEW])
            continue;
        if (changed++ == 0)
            print_heading("Totals that changed");
        print_total(&metrics[id]);
    }
    if (!changed)
        print_heading("%s", paths_differ ? "The totals of all counts and sizes are identical."
                                         : "All counts and sizes are identical.");
    unsigned times = 0;
    for (uint32_t id = 1; id < diff->comparison->metrics.count; id++) {
        bool is_usual = id == CCT_M_DEVICE_NS || id == CCT_M_API_NS;
        if (metrics[id].unit != CCT_UNIT_NANOSECONDS || metrics[id].is_absent ||
            (!is_usual && id != diff->metric))
            continue;
        if (times++ == 0)
            print_heading("\nTimes, which vary from run to run");
        print_total(&metrics[id]);
    }
}

static void print_place(const struct node *node)
{
    set_colour(COLOUR_PLACE);
    if (node->file)
        printf("  %s:%u", basename(node->file), node->line);
    set_colour(COLOUR_PLAIN);
}

static void print_name(const struct diff *diff, const char *name)
{
    if (diff->all)
        fputs(name, stdout);
    else
        print_short_name(name, MAX(NAME_WIDTH, text_width() - NAME_WIDTH));
}

/* The GPU call first, and then each caller with its line, as a debugger prints a stack. */
static void print_path(const struct diff *diff, const struct tree *tree, uint32_t end)
{
    const struct node *nodes = tree->nodes.at;
    uint32_t call = end;
    while (nodes[call].kind > NODE_API && nodes[nodes[call].parent].kind >= NODE_API)
        call = nodes[call].parent;
    print_name(diff, nodes[call].name);
    if (call != end) {
        putchar(' ');
        print_name(diff, nodes[end].name);
    }
    for (unsigned count = 0; nodes[call].parent; call = nodes[call].parent) {
        if (count++ == SHOWN_FRAMES && !diff->all) {
            fputs("\n" INDENT "  ...", stdout);
            break;
        }
        fputs("\n" INDENT "  in ", stdout);
        print_name(diff, nodes[nodes[call].parent].name);
        print_place(&nodes[call]);
    }
    putchar('\n');
}

static void print_paths(const struct diff *diff, const struct match *match)
{
    const struct matching *matching = &diff->comparison->matching;
    enum side side = shown_side(match);
    uint32_t shown = 0;
    for (uint32_t node = match->first[side]; node && (diff->all || shown < SHOWN_LOOKALIKES);
         node = matching->ends[side][node].next) {
        set_colour(COLOUR_HEADING);
        printf("%-*s", (int)sizeof INDENT - 1, shown++ ? "  with" : match_status(match));
        set_colour(COLOUR_PLAIN);
        print_path(diff, &matching->trees[side], node);
    }
    set_colour(COLOUR_FAINT);
    if (match->has_moved)
        puts(INDENT "(another path had the same counts and sizes)");
    else if (match->paths[OLD] > 1 || match->paths[NEW] > 1)
        printf(INDENT "(%u old and %u new paths together: they cannot be told apart)\n",
               match->paths[OLD], match->paths[NEW]);
    else if (match->by_operation)
        puts(INDENT "(matched by its operation: names or lines are missing)");
    set_colour(COLOUR_PLAIN);
}

/* Unless one is asked for, a path's line for a metric that only repeats another is left out. */
static bool is_shown(const struct comparison *comparison, uint32_t id, uint32_t chosen)
{
    return chosen ? id == chosen : comparison->metrics.at[id].is_exact && id != CCT_M_OPERATIONS;
}

static void print_changes(const struct diff *diff, const uint32_t *changes, uint32_t metric,
                          uint32_t limit)
{
    const struct comparison *comparison = diff->comparison;
    uint32_t count = 0;
    for (; changes[count]; count++) {
        uint32_t match = changes[count];
        if (count >= limit && !diff->all)
            continue;
        print_paths(diff, &comparison->matching.matches.at[match]);
        for (uint32_t id = 1; id < comparison->metrics.count; id++) {
            const struct compared_metric *compared = &comparison->metrics.at[id];
            if (!is_shown(comparison, id, metric) || !compared_change(compared, match))
                continue;
            fputs(INDENT, stdout);
            print_values(compared, compared_value(compared, OLD, match),
                         compared_value(compared, NEW, match));
        }
    }
    if (count > limit && !diff->all)
        printf("and %s more; --all lists them\n", human_count(count - limit).text);
}

static bool print_verdict(const struct diff *diff, const struct rule *rule)
{
    const struct compared_metric *metric = &diff->comparison->metrics.at[rule->metric];
    const int64_t *totals = metric->totals;
    static const char *const words[] = {
        [PASSED] = "passed", [UNDECIDED] = "UNDECIDED", [FAILED] = "FAILED"};
    set_colour(rule->verdict == PASSED ? COLOUR_GOOD : COLOUR_BAD);
    printf("\n%s", words[rule->verdict]);
    set_colour(COLOUR_PLAIN);
    printf(" %s:+%.15g%%: ", metric->name, rule_percent(rule));
    if (rule->verdict == UNDECIDED)
        printf("%s %s\n", rule_lacking_run(rule), rule->lack);
    else
        printf("%s -> %s (%s)%s\n", human_value(totals[OLD], metric->unit).text,
               human_value(totals[NEW], metric->unit).text,
               totals[OLD] == totals[NEW] ? "unchanged" : growth(totals[OLD], totals[NEW]).text,
               diff->is_focused ? " in the whole run" : "");
    if (rule->verdict != FAILED)
        return true;
    uint32_t *causes = comparison_changes(diff->comparison, rule->metric, true);
    if (!causes)
        return false;
    if (!causes[0])
        puts("It grew outside the paths in focus.");
    print_changes(diff, causes, rule->metric, SHOWN_CAUSES);
    free(causes);
    return true;
}

bool print_diff(const struct diff *diff)
{
    uint32_t *changes = comparison_changes(diff->comparison, diff->metric, false);
    if (!changes)
        return false;
    print_totals(diff, changes[0] || diff->metric || diff->is_focused);
    if (changes[0])
        print_heading("\nPaths that changed most");
    else if (diff->metric || diff->is_focused)
        print_heading("\nNo path changed, of those asked for.");
    print_changes(diff, changes, diff->metric, SHOWN_CHANGES);
    free(changes);
    bool whole = true;
    for (uint32_t i = 1; whole && i < diff->rules->count; i++)
        whole = print_verdict(diff, &diff->rules->at[i]);
    return whole;
}
