/* Folds and matches both runs, adds up their values by match, and ranks the changes. */
#include "lib/cli/diff/comparison.h"

#include "lib/cli/common/message.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Shares of a total are ranked as integers. */
#define WHOLE 1e15

bool has_lost_names(const struct run *run)
{
    for (uint32_t i = 1; i < run->known.frames.count; i++) {
        if (run->known.frames.at[i].provisional)
            return true;
    }
    return false;
}

uint32_t comparison_metric(const struct comparison *comparison, const char *name)
{
    for (uint32_t i = 1; i < comparison->metrics.count; i++) {
        if (strcmp(comparison->metrics.at[i].name, name) == 0)
            return i;
    }
    return 0;
}

static int64_t *values_by_match(const struct matching *matching, enum side side, uint32_t metric)
{
    const struct tree *tree = &matching->trees[side];
    int64_t *by_node = tree_exclusive(tree, metric);
    int64_t *values = by_node ? run_empty_values(tree->run, metric, matching->matches.count) : NULL;
    for (uint32_t i = 1; values && i < tree->nodes.count; i++)
        combine_into(&values[matching->ends[side][i].match], tree->run->metrics.at[metric].combine,
                     by_node[i]);
    free(by_node);
    return values;
}

static bool add_metrics(struct comparison *comparison, enum side side)
{
    const struct run *run = comparison->trees[side].run;
    for (uint32_t id = 1; id < run->metrics.count; id++) {
        const struct run_metric *own = &run->metrics.at[id];
        uint32_t index = comparison_metric(comparison, own->name);
        if (!index)
            index = table_add(&comparison->metrics.table,
                              &(struct compared_metric){own->name, own->unit,
                                                        .is_exact = metric_is_exact(run, id)});
        if (!index)
            return false;
        struct compared_metric *metric = &comparison->metrics.at[index];
        metric->is_absent |= own->absent;
        metric->totals[side] = run_total(run, id);
        if (own->total == cct_empty_value(own->combine))
            continue;
        metric->values[side] = values_by_match(&comparison->matching, side, id);
        if (!metric->values[side])
            return false;
    }
    return true;
}

static bool add_wall_time(struct comparison *comparison)
{
    const struct run_wall *old = &comparison->trees[OLD].run->wall;
    const struct run_wall *new = &comparison->trees[NEW].run->wall;
    if (comparison_metric(comparison, WALL_METRIC))
        return true;
    struct compared_metric wall = {WALL_METRIC, CCT_UNIT_NANOSECONDS,
                                   .is_absent = old->is_lower_bound || new->is_lower_bound,
                                   .totals = {old->ns, new->ns}};
    comparison->wall_metric = table_add(&comparison->metrics.table, &wall);
    return comparison->wall_metric;
}

/* A run without names cannot be focused, so then all paths are matched, and chosen afterwards. */
static bool fold_side(struct tree *tree, const struct tree *paths, const struct fold_options *fold,
                      bool focus_later)
{
    struct folding folding = fold->folding;
    folding.focus.count = focus_later ? 0 : folding.focus.count;
    return tree_fold(tree, paths, &folding) && (!fold->depth || tree_cut(tree, fold->depth));
}

/* Also notes in `fold` which of its patterns have met a name. */
static bool mark_focus(struct comparison *comparison, enum side side, const struct tree *paths,
                       struct fold_options *fold)
{
    struct tree focused;
    struct folding folding = fold->folding;
    bool folded = tree_fold(&focused, paths, &folding);
    for (unsigned i = 0; i < MAX_PATTERNS; i++) {
        fold->folding.focus.at[i].has_matched |= folding.focus.at[i].has_matched;
        fold->folding.hide.at[i].has_matched |= folding.hide.at[i].has_matched;
    }
    for (uint32_t leaf = 1; folded && leaf < paths->run->leaves.count; leaf++) {
        uint32_t node = comparison->trees[side].leaf_nodes[leaf];
        if (focused.leaf_nodes[leaf])
            comparison->in_focus[comparison->matching.ends[side][node].match] = true;
    }
    tree_free(&focused);
    return folded;
}

bool comparison_build(struct comparison *comparison, const struct tree *const paths[SIDES],
                      struct fold_options *fold)
{
    *comparison = (struct comparison){0};
    bool focus_later = has_lost_names(paths[OLD]->run) || has_lost_names(paths[NEW]->run);
    bool whole = LIST_INIT(comparison->metrics);
    for (enum side side = OLD; whole && side < SIDES; side++)
        whole = fold_side(&comparison->trees[side], paths[side], fold, focus_later);
    if (whole && matching_build(&comparison->matching, comparison->trees))
        comparison->in_focus = calloc(comparison->matching.matches.count, sizeof(bool));
    whole = comparison->in_focus != NULL;
    for (enum side side = OLD; whole && side < SIDES; side++)
        whole = add_metrics(comparison, side) && mark_focus(comparison, side, paths[side], fold);
    whole = whole && add_wall_time(comparison);
    if (!whole)
        remark("out of memory");
    return whole && fold_has_matched(fold, paths[NEW]);
}

void comparison_free(struct comparison *comparison)
{
    for (enum side side = OLD; side < SIDES; side++) {
        for (uint32_t i = 1; i < comparison->metrics.count; i++)
            free(comparison->metrics.at[i].values[side]);
        tree_free(&comparison->trees[side]);
    }
    table_free(&comparison->metrics.table);
    matching_free(&comparison->matching);
    free(comparison->in_focus);
}

const char *match_status(const struct match *match)
{
    if (!match->paths[OLD])
        return "new";
    if (match->has_moved)
        return "moved";
    return match->paths[NEW] ? "changed" : "gone";
}

int64_t share_of_total(const struct compared_metric *metric, int64_t change)
{
    int64_t total = MAX(magnitude(metric->totals[OLD]), magnitude(metric->totals[NEW]));
    return 1 + (int64_t)(WHOLE * (double)magnitude(change) / (double)MAX(total, magnitude(change)));
}

static int64_t weight_of(const struct compared_metric *metric, uint32_t match, bool only_growth)
{
    int64_t change = compared_change(metric, match);
    return change == 0 || (only_growth && change < 0) ? 0 : share_of_total(metric, change);
}

uint32_t *order_of_weighted(uint32_t count, int64_t *weights)
{
    uint32_t *order = weights ? order_by_values(count, weights, NULL) : NULL;
    for (uint32_t i = 0; order && i < count; i++)
        order[i] = weights[order[i]] ? order[i] : 0;
    free(weights);
    return order;
}

uint32_t *comparison_changes(const struct comparison *comparison, uint32_t metric, bool only_growth)
{
    uint32_t count = comparison->matching.matches.count;
    int64_t *weights = calloc(count, sizeof *weights);
    for (uint32_t id = 1; weights && id < comparison->metrics.count; id++) {
        const struct compared_metric *compared = &comparison->metrics.at[id];
        bool counts = metric ? id == metric : metric_ranks_paths(compared) && id != CCT_M_RANGES;
        for (uint32_t i = 1; counts && i < count; i++) {
            int64_t weight = comparison->in_focus[i] ? weight_of(compared, i, only_growth) : 0;
            weights[i] = MAX(weights[i], weight);
        }
    }
    /* What has only moved comes last. */
    for (uint32_t i = 1; weights && !metric && i < count; i++)
        weights[i] += comparison->matching.matches.at[i].has_moved && comparison->in_focus[i];
    return order_of_weighted(count, weights);
}
