/* Lists events by going through a run's kernels, functions, contexts and leaves. */
#include "sde/catalog.h"

#include <stdlib.h>
#include <string.h>

struct visit {
    const struct catalog *catalog;
    const struct run *run;
    uint32_t metric;
    bool with_zeros;
    event_visitor *visitor;
    void *data;
};

/* No install path may play a part, so a module without a build id is known by its file name. */
static uint64_t hash_frame(const struct run *run, uint64_t parent, cct_frame frame)
{
    uint32_t index = cct_frame_module(frame);
    if (index == CCT_NO_MODULE || index >= CCT_FIRST_MARKER)
        return event_hash_frame(parent, "", frame);
    return event_hash_frame(parent, basename(run->modules.at[index].identity),
                            cct_frame_offset(frame));
}

static uint32_t *find_alike(const struct run *run)
{
    /* The key stops short of `ranges`, which here holds the leaf's index. */
    TABLE_OF(struct run_leaf) seen;
    uint32_t *first = TABLE_INIT(seen, context) ? calloc(run->leaves.count, sizeof *first) : NULL;
    for (uint32_t i = 1; first && i < run->leaves.count; i++) {
        struct run_leaf leaf = run->leaves.at[i];
        leaf.ranges = i;
        uint32_t known = table_add(&seen.table, &leaf);
        first[i] = seen.at[known].ranges;
    }
    if (seen.table.failed) {
        free(first);
        first = NULL;
    }
    table_free(&seen.table);
    return first;
}

bool catalog_build(struct catalog *catalog, const struct call_paths *paths)
{
    const struct run *run = paths->tree.run;
    uint64_t *hashes = calloc(run->contexts.count, sizeof *hashes);
    *catalog =
        (struct catalog){.paths = paths, .context_hashes = hashes, .first_alike = find_alike(run)};
    for (uint32_t i = 1; hashes && i < run->contexts.count; i++)
        hashes[i] = hash_frame(run, hashes[run->contexts.at[i].parent], run->contexts.at[i].frame);
    return hashes && catalog->first_alike &&
           groups_build(&catalog->functions, &paths->tree, BY_FUNCTION) &&
           groups_build(&catalog->kernels, &paths->tree, BY_KERNEL) &&
           tree_under_ranges(&catalog->range_tree, &paths->tree, false) &&
           groups_build(&catalog->ranges, &catalog->range_tree, BY_RANGE);
}

void catalog_free(struct catalog *catalog)
{
    groups_free(&catalog->functions);
    groups_free(&catalog->kernels);
    groups_free(&catalog->ranges);
    tree_free(&catalog->range_tree);
    free(catalog->context_hashes);
    free(catalog->first_alike);
}

static const char *metric_name(const struct visit *visit)
{
    return visit->run->metrics.at[visit->metric].name;
}

static bool visit_groups(const struct visit *visit, const struct groups *groups,
                         enum event_scope scope, const char *word)
{
    int64_t *values = groups_inclusive(groups, visit->metric);
    if (!values)
        return false;
    for (uint32_t i = 1; i < groups->count; i++) {
        struct event event = {.metric = visit->metric,
                              .value = shown_value(values[i]),
                              .scope = scope,
                              .subject = groups->at[i].name};
        if (event.value == 0 && !visit->with_zeros)
            continue;
        event_name_scoped(event.name, metric_name(visit), word, event.subject);
        visit->visitor(&event, visit->data);
    }
    free(values);
    return true;
}

static void visit_context(const struct visit *visit, uint64_t hash, int64_t value,
                          struct context_place place)
{
    if (shown_value(value) == 0 && !visit->with_zeros)
        return;
    struct event event = {.metric = visit->metric,
                          .value = shown_value(value),
                          .scope = EVENT_CONTEXT,
                          .place = place};
    event_name_context(event.name, metric_name(visit), hash);
    visit->visitor(&event, visit->data);
}

static void add_up(const struct visit *visit, int64_t *by_context, int64_t *by_leaf)
{
    const struct run *run = visit->run;
    enum cct_combine combine = run->metrics.at[visit->metric].combine;
    for (uint32_t i = 1; i < run->samples.count; i++) {
        const struct run_sample *sample = &run->samples.at[i];
        if (sample->metric == visit->metric) {
            combine_into(&by_leaf[visit->catalog->first_alike[sample->leaf]], combine,
                         sample->value);
            combine_into(&by_context[run->leaves.at[sample->leaf].context], combine, sample->value);
        }
    }
    for (uint32_t i = run->contexts.count - 1; i > 0; i--)
        combine_into(&by_context[run->contexts.at[i].parent], combine, by_context[i]);
}

static bool visit_contexts(const struct visit *visit)
{
    const struct run *run = visit->run;
    const struct call_paths *paths = visit->catalog->paths;
    const uint64_t *hashes = visit->catalog->context_hashes;
    int64_t *by_context = run_empty_values(run, visit->metric, run->contexts.count);
    int64_t *by_leaf = by_context ? run_empty_values(run, visit->metric, run->leaves.count) : NULL;
    if (!by_leaf) {
        free(by_context);
        return false;
    }
    add_up(visit, by_context, by_leaf);
    for (uint32_t i = 1; i < run->contexts.count; i++) {
        if (paths->tree.nodes.at[paths->places[i].node].kind != NODE_API)
            visit_context(visit, hashes[i], by_context[i], paths->places[i]);
    }
    for (uint32_t i = 1; i < run->leaves.count; i++) {
        const struct run_leaf *leaf = &run->leaves.at[i];
        if (visit->catalog->first_alike[i] != i)
            continue;
        visit_context(
            visit,
            event_hash_operation(hashes[leaf->context], leaf->placeholder, leaf->api, leaf->kernel),
            by_leaf[i], (struct context_place){.node = paths->tree.leaf_nodes[i]});
    }
    free(by_context);
    free(by_leaf);
    return true;
}

bool catalog_visit(const struct catalog *catalog, uint32_t metric, bool with_zeros,
                   event_visitor *visit, void *data)
{
    struct visit state = {catalog, catalog->paths->tree.run, metric, with_zeros, visit, data};
    if (state.run->metrics.at[metric].absent)
        return true;
    struct event total = {.metric = metric, .value = run_total(state.run, metric)};
    snprintf(total.name, sizeof total.name, "%s", metric_name(&state));
    visit(&total, data);
    return visit_groups(&state, &catalog->kernels, EVENT_KERNEL, "kernel") &&
           visit_groups(&state, &catalog->functions, EVENT_FUNCTION, "fn") &&
           visit_groups(&state, &catalog->ranges, EVENT_RANGE, "range") && visit_contexts(&state);
}

uint32_t catalog_metric_of(const struct catalog *catalog, const char *name)
{
    char metric[EVENT_NAME_SIZE];
    snprintf(metric, sizeof metric, "%.*s", (int)strcspn(name, "."), name);
    return run_metric(catalog->paths->tree.run, metric);
}

struct search {
    const char *name;
    struct event *found;
};

static void keep_if_named(const struct event *event, void *data)
{
    const struct search *search = data;
    if (strcmp(event->name, search->name) == 0)
        *search->found = *event;
}

bool catalog_find(const struct catalog *catalog, const char *name, struct event *event)
{
    uint32_t metric = catalog_metric_of(catalog, name);
    event->metric = 0;
    return metric &&
           catalog_visit(catalog, metric, true, keep_if_named, &(struct search){name, event}) &&
           event->metric != 0;
}
