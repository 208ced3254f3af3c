/* The head of a comparison: the times and the totals, each by falling size of the change. */
#include "lib/analysis/tree/fold.h"
#include "lib/cli/common/colour.h"
#include "lib/cli/diff/change_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The greatest weight: one more would be taken for an empty minimum. */
#define FIRST (INT64_MAX - 1)

enum {
    /* In lines, with the one for the others. */
    USUAL_TOTALS = 4,
    LEAST_TOTALS = 2,
    /* The totals get this part of the screen. */
    TOTALS_PART = 5,
    /* A time gets its path if it changed by this part of itself, and this part of the longest. */
    NOTABLE_PART = 10,
    VISIBLE_PART = 100,
};

static const struct {
    uint32_t metric;
    const char *label;
} usual_times[] = {{CCT_M_DEVICE_NS, "device"},
                   {CCT_M_IDLE_NS, "idle"},
                   {CCT_M_BLOCKED_NS, "waiting"},
                   {CCT_M_COMPILE_NS, "compile"},
                   {CCT_M_API_NS, "in calls"}};

static const char *label_of(const struct comparison *comparison, uint32_t metric)
{
    for (size_t i = 0; i < sizeof usual_times / sizeof *usual_times; i++) {
        if (usual_times[i].metric == metric)
            return usual_times[i].label;
    }
    return metric == comparison->wall_metric ? "wall" : "";
}

static int64_t larger_total(const struct compared_metric *metric)
{
    return MAX(magnitude(metric->totals[OLD]), magnitude(metric->totals[NEW]));
}

static int64_t total_change(const struct compared_metric *metric)
{
    return difference(metric->totals[OLD], metric->totals[NEW]);
}

/* The match in focus that did most for the change of the total, or 0. */
static uint32_t main_cause(const struct comparison *comparison,
                           const struct compared_metric *metric)
{
    uint32_t cause = 0;
    int64_t most = 0;
    for (uint32_t i = 1; i < comparison->matching.matches.count; i++) {
        int64_t change = comparison->in_focus[i] ? compared_change(metric, i) : 0;
        if ((change < 0) == (total_change(metric) < 0) && magnitude(change) > most) {
            cause = i;
            most = magnitude(change);
        }
    }
    return cause;
}

static uint32_t print_cause(const struct diff *diff, uint32_t id)
{
    const struct comparison *comparison = diff->comparison;
    const struct compared_metric *metric = &comparison->metrics.at[id];
    uint32_t cause = main_cause(comparison, metric);
    if (!cause)
        return 0;
    const struct match *match = &comparison->matching.matches.at[cause];
    const struct tree *tree = &comparison->trees[shown_side(match)];
    const struct node *end = &tree->nodes.at[match->first[shown_side(match)]];
    const struct node *call = &tree->nodes.at[tree_call_of(tree, match->first[shown_side(match)])];
    const char *place = diff_place(diff, call);
    size_t used = text_columns(place);
    used += (size_t)printf(INDENT "  %s %s ",
                           signed_value(compared_change(metric, cause), metric->unit).text,
                           id == CCT_M_IDLE_NS ? "before" : "in");
    print_two_names(diff, end->kind == NODE_KERNEL ? end->name : call->name,
                    call->parent ? " < " : "",
                    call->parent ? tree->nodes.at[call->parent].name : "",
                    text_width() - MIN(used, text_width()));
    set_colour(COLOUR_PLACE);
    fputs(place, stdout);
    set_colour(COLOUR_PLAIN);
    putchar('\n');
    return 1;
}

/* 0 for a metric that is not shown. The wall time comes first. */
static int64_t weight_of_time(const struct diff *diff, uint32_t id)
{
    const struct compared_metric *metric = &diff->comparison->metrics.at[id];
    bool is_usual = label_of(diff->comparison, id)[0] && larger_total(metric) != 0;
    if (metric->unit != CCT_UNIT_NANOSECONDS || metric->is_absent ||
        (!is_usual && id != diff->metric))
        return 0;
    return id == diff->comparison->wall_metric
               ? FIRST
               : MIN(magnitude(total_change(metric)), FIRST - 2) + 1;
}

static int64_t weight_of_total(const struct diff *diff, uint32_t id)
{
    const struct compared_metric *metric = &diff->comparison->metrics.at[id];
    bool is_asked = id == diff->metric && metric->unit != CCT_UNIT_NANOSECONDS;
    if (metric->is_absent || !(metric->is_exact || is_asked) || total_change(metric) == 0)
        return 0;
    return is_asked ? FIRST : share_of_total(metric, total_change(metric));
}

/* The metrics that have a weight, heaviest first, and then a 0. NULL when memory is short. */
static uint32_t *rank_metrics(const struct diff *diff,
                              int64_t (*weigh)(const struct diff *diff, uint32_t id))
{
    uint32_t count = diff->comparison->metrics.count;
    int64_t *weights = calloc(count, sizeof *weights);
    for (uint32_t id = 1; weights && id < count; id++)
        weights[id] = weigh(diff, id);
    return order_of_weighted(count, weights);
}

uint32_t print_times(const struct diff *diff, uint32_t most_lines)
{
    const struct compared_metric *metrics = diff->comparison->metrics.at;
    uint32_t *order = rank_metrics(diff, weight_of_time);
    int64_t longest = 0;
    uint32_t lines = 2U + metrics[CCT_M_BLOCKED_NS].is_absent;
    for (const uint32_t *id = order; id && *id; id++, lines++)
        longest = MAX(longest, larger_total(&metrics[*id]));
    print_heading("Times, which vary from run to run");
    for (const uint32_t *id = order; id && *id; id++) {
        const struct compared_metric *metric = &metrics[*id];
        int64_t change = magnitude(total_change(metric));
        print_values(label_of(diff->comparison, *id), metric, metric->totals[OLD],
                     metric->totals[NEW]);
        /* The time in calls repeats the waiting. */
        if (change >= larger_total(metric) / NOTABLE_PART && change >= longest / VISIBLE_PART &&
            *id != CCT_M_API_NS && (diff->all || lines < most_lines))
            lines += print_cause(diff, *id);
    }
    free(order);
    if (metrics[CCT_M_BLOCKED_NS].is_absent)
        puts(INDENT "(an older gpucct recorded no wall, idle, waiting or compile time)");
    putchar('\n');
    return lines;
}

uint32_t print_totals(const struct diff *diff, bool paths_differ, uint32_t lines)
{
    uint32_t *order = rank_metrics(diff, weight_of_total);
    uint32_t count = 0;
    while (order && order[count])
        count++;
    uint32_t limit = (uint32_t)MAX(text_height() / TOTALS_PART, USUAL_TOTALS);
    limit = MIN(limit, MAX(lines, 1 + LEAST_TOTALS) - 1);
    uint32_t shown = diff->all || count <= limit ? count : limit - 1;
    if (count > 0)
        print_heading("Totals that changed");
    else if (order)
        print_heading("%s", paths_differ ? "The totals of all counts and sizes are identical."
                                         : "All counts and sizes are identical.");
    for (uint32_t i = 0; i < shown; i++) {
        const struct compared_metric *metric = &diff->comparison->metrics.at[order[i]];
        print_values(metric_is_copied_bytes(order[i]) ? "copied" : "", metric, metric->totals[OLD],
                     metric->totals[NEW]);
    }
    if (shown < count)
        printf(INDENT "and %u more; --all lists them\n", count - shown);
    free(order);
    return 1 + shown + (shown < count);
}
