/* A comparison as one JSON object. Each function gives NULL when memory is short. */
#include "lib/export/common/json.h"
#include "lib/cli/diff/output.h"

#include <stdlib.h>

static json_t *with_values(json_t *object, const char *name, int64_t old, int64_t new)
{
    json_t *values = json_pack("{sI sI sI}", "old", (json_int_t)old, "new", (json_int_t) new,
                               "change", (json_int_t)difference(old, new));
    return json_with_member(object, name, values);
}

static json_t *json_of_run(const struct run *run)
{
    return json_pack("{ss sI sb sb so}", "command", run->command, "processes",
                     (json_int_t)run->processes, "complete", run_is_complete(run), "named",
                     !has_lost_names(run), "warnings", json_of_warnings(run));
}

static json_t *json_of_path(const struct tree *tree, uint32_t end)
{
    if (!end)
        return json_array();
    const struct node *node = &tree->nodes.at[end];
    return json_with_item(json_of_path(tree, node->parent),
                          json_pack("{ss ss ss* so*}", "name", node->name, "kind",
                                    node_kind_name(node->kind), "file", node->file, "line",
                                    json_integer_if(node->file, node->line)));
}

static json_t *json_of_change(const struct comparison *comparison, uint32_t id, uint32_t only)
{
    const struct matching *matching = &comparison->matching;
    const struct match *match = &matching->matches.at[id];
    enum side side = shown_side(match);
    json_t *paths = json_array();
    for (uint32_t node = match->first[side]; node; node = matching->ends[side][node].next)
        paths = json_with_item(paths, json_of_path(&matching->trees[side], node));
    json_t *metrics = json_object();
    for (uint32_t i = 1; i < comparison->metrics.count; i++) {
        const struct compared_metric *metric = &comparison->metrics.at[i];
        if ((only ? i == only : metric_ranks_paths(metric)) && compared_change(metric, id))
            metrics = with_values(metrics, metric->name, compared_value(metric, OLD, id),
                                  compared_value(metric, NEW, id));
    }
    return json_pack("{ss sb so so}", "status", match_status(match), "by_operation",
                     match->by_operation, "paths", paths, "metrics", metrics);
}

static json_t *json_of_changes(const struct comparison *comparison, uint32_t metric,
                               bool only_growth)
{
    uint32_t *changes = comparison_changes(comparison, metric, only_growth);
    json_t *list = changes ? json_array() : NULL;
    for (const uint32_t *match = changes; list && *match; match++)
        list = json_with_item(list, json_of_change(comparison, *match, metric));
    free(changes);
    return list;
}

static json_t *json_of_rule(const struct comparison *comparison, const struct rule *rule)
{
    static const char *const words[] = {
        [PASSED] = "passed", [UNDECIDED] = "undecided", [FAILED] = "failed"};
    return json_pack("{ss sf ss sb so* so}", "metric", comparison->metrics.at[rule->metric].name,
                     "limit_percent", rule_percent(rule), "verdict", words[rule->verdict], "failed",
                     rule->verdict != PASSED, "missing",
                     rule->lack ? json_sprintf("%s %s", rule_lacking_run(rule), rule->lack) : NULL,
                     "responsible",
                     rule->verdict == FAILED ? json_of_changes(comparison, rule->metric, true)
                                             : json_array());
}

/* A side that lacks a column has no key, and then there is no change. */
static json_t *with_column(json_t *object, const struct column_info *column,
                           const int64_t values[SIDES])
{
    if (column_is_compared(column))
        return with_values(object, column->key, values[OLD], values[NEW]);
    if (!column->key || (column->is_absent[OLD] && column->is_absent[NEW]))
        return object;
    enum side side = column->is_absent[OLD] ? NEW : OLD;
    return json_with_member(
        object, column->key,
        json_pack("{sI}", side == OLD ? "old" : "new", (json_int_t)values[side]));
}

static json_t *json_of_subjects(const struct subjects *subjects)
{
    json_t *list = json_array();
    for (const uint32_t *at = subjects->order; list && *at; at++) {
        const struct subject_row *row = &subjects->rows.at[*at];
        json_t *item =
            json_pack("{ss ss so*}", "name", row->name, "status", subject_status(row), "lookalikes",
                      json_integer_if(subject_lookalikes(row) > 1, subject_lookalikes(row)));
        for (enum column column = 0; column < COLUMNS; column++) {
            struct column_info info = subjects->columns[column];
            bool is_typical = column == COLUMN_MEAN ||
                              (column == COLUMN_EXTRA && subjects->kind == SUBJECT_KERNEL);
            for (enum side side = OLD; side < SIDES; side++)
                info.is_absent[side] |= is_typical && row->values[column][side] == 0;
            item = with_column(item, &info, row->values[column]);
        }
        if (subject_has_slow_start(row))
            item = with_values(item, "slow_first_ns", row->slow_first_ns[OLD],
                               row->slow_first_ns[NEW]);
        list = json_with_item(list, item);
    }
    return list;
}

bool json_diff(const struct diff *diff)
{
    const struct comparison *comparison = diff->comparison;
    json_t *totals = json_object();
    for (uint32_t i = 1; i < comparison->metrics.count; i++) {
        const struct compared_metric *metric = &comparison->metrics.at[i];
        if (!metric->is_absent)
            totals = with_values(totals, metric->name, metric->totals[OLD], metric->totals[NEW]);
    }
    json_t *rules = json_array();
    for (uint32_t i = 1; i < diff->rules->count; i++)
        rules = json_with_item(rules, json_of_rule(comparison, &diff->rules->at[i]));
    json_t *whole =
        json_pack("{so so so so so}", "old", json_of_run(comparison->trees[OLD].run), "new",
                  json_of_run(comparison->trees[NEW].run), "totals", totals, "changes",
                  json_of_changes(comparison, diff->metric, false), "rules", rules);
    if (diff->subjects)
        whole =
            json_with_member(whole, diff->subjects->kind == SUBJECT_RANGE ? "ranges" : "kernels",
                             json_of_subjects(diff->subjects));
    bool written = whole && json_dumpf(whole, stdout, JSON_REAL_PRECISION(15)) == 0;
    putchar('\n');
    json_decref(whole);
    return written;
}
