/*
 * Writes a view as one JSON object. Its list is streamed, an item to a line, and a tree's items
 * name their parents: nesting them would pass the depth that common parsers accept.
 */
#include "lib/export/common/json.h"
#include "lib/analysis/run/devices.h"
#include "lib/analysis/run/losses.h"
#include "lib/analysis/tree/groups.h"
#include "lib/cli/report/common/tree_json.h"
#include "lib/cli/report/common/view.h"
#include "lib/export/common/findings_json.h"

#include <stdlib.h>

/* A value for each item under each metric. A metric that the run never met has no array. */
struct value_matrix {
    const struct run *run;
    int64_t **by_metric;
};

typedef int64_t *values_function(const void *source, uint32_t metric);

static int64_t *node_values(const void *tree, uint32_t metric)
{
    return tree_inclusive(tree, metric);
}

static int64_t *group_values(const void *groups, uint32_t metric)
{
    return groups_inclusive(groups, metric);
}

static int64_t *group_self_values(const void *groups, uint32_t metric)
{
    return groups_self(groups, metric);
}

static int64_t *device_values(const void *run, uint32_t metric)
{
    return devices_values(run, metric);
}

static bool matrix_fill(struct value_matrix *matrix, const struct run *run, values_function *values,
                        const void *source)
{
    *matrix = (struct value_matrix){run, calloc(run->metrics.count, sizeof(int64_t *))};
    for (uint32_t metric = 1; matrix->by_metric && metric < run->metrics.count; metric++) {
        if (run->metrics.at[metric].total == cct_empty_value(run->metrics.at[metric].combine))
            continue;
        matrix->by_metric[metric] = values(source, metric);
        if (!matrix->by_metric[metric])
            return false;
    }
    return matrix->by_metric != NULL;
}

static void matrix_free(struct value_matrix *matrix)
{
    for (uint32_t metric = 0; matrix->by_metric && metric < matrix->run->metrics.count; metric++)
        free(matrix->by_metric[metric]);
    free(matrix->by_metric);
}

/* Consumes `object`, and gives NULL if it or the addition failed. */
static json_t *with_number(json_t *object, const char *key, int64_t value)
{
    if (json_object_set_new(object, key, json_integer(value)) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *metrics_of(const struct value_matrix *matrix, uint32_t item)
{
    json_t *object = json_object();
    for (uint32_t metric = 1; metric < matrix->run->metrics.count; metric++) {
        const int64_t *values = matrix->by_metric[metric];
        if (values && shown_value(values[item]) != 0)
            object = with_number(object, matrix->run->metrics.at[metric].name, values[item]);
    }
    return object;
}

/* Consumes `value`. */
static bool emit(const char *before, json_t *value, size_t flags)
{
    fputs(before, stdout);
    bool written = value && json_dumpf(value, stdout, flags) == 0;
    json_decref(value);
    return written;
}

static json_t *node_object(const struct tree *tree, const struct value_matrix *matrix, uint32_t id,
                           json_t *memory, const struct ranks *ranks)
{
    const struct node *node = &tree->nodes.at[id];
    return json_pack(
        "{sI sI ss ss ss* ss* so* so* sO* so so*}", "id", (json_int_t)id, "parent",
        (json_int_t)node->parent, "name", node->name, "kind", node_kind_name(node->kind), "module",
        node->module, "file", node->file, "line", node->file ? json_integer(node->line) : NULL,
        "range", node->kind == NODE_RANGE ? json_of_range(&tree->run->ranges.at[node->line]) : NULL,
        "memory", memory, "metrics", metrics_of(matrix, id), "ranks",
        ranks ? json_of_spread(ranks, id) : NULL);
}

static bool write_nodes(const struct report *report, const struct tree *tree,
                        const struct ranks *ranks)
{
    struct value_matrix matrix;
    struct tree_links *links = matrix_fill(&matrix, tree->run, node_values, tree)
                                   ? tree_order(tree, matrix.by_metric[report->metric], NULL)
                                   : NULL;
    json_t **memory = links ? json_of_memory(tree) : NULL;
    bool written = memory != NULL;
    fputs("\"nodes\": [", stdout);
    for (uint32_t last = 0, node; written && (node = tree_next(tree, links, last)); last = node)
        written =
            emit(last ? ",\n" : "\n", node_object(tree, &matrix, node, memory[node], ranks), 0);
    fputs("\n]", stdout);
    for (uint32_t node = 0; memory && node < tree->nodes.count; node++)
        json_decref(memory[node]);
    free(memory);
    free(links);
    matrix_free(&matrix);
    return written;
}

bool json_tree(const struct report *report)
{
    return write_nodes(report, report->tree, NULL);
}

bool json_ranks(const struct report *report)
{
    struct ranks ranks;
    bool written = ranks_build(&ranks, report->run, report->tree, report->metric, report->error) &&
                   emit("\"ranks\": ", json_of_ranks(report->run, &ranks), 0) &&
                   fputs(",\n", stdout) >= 0 && write_nodes(report, report->tree, &ranks);
    ranks_free(&ranks);
    return written;
}

static bool write_groups(const struct report *report, enum grouping grouping)
{
    const struct run *run = report->tree->run;
    struct groups groups;
    struct value_matrix inclusive = {0};
    struct value_matrix self = {0};
    bool written = groups_build(&groups, report->tree, grouping) &&
                   matrix_fill(&inclusive, run, group_values, &groups) &&
                   (grouping == BY_KERNEL || matrix_fill(&self, run, group_self_values, &groups));
    uint32_t *order =
        written ? order_by_values(groups.count, inclusive.by_metric[report->metric], NULL) : NULL;
    written = order != NULL;
    printf("\"%s\": [", grouping == BY_KERNEL ? "kernels" : "functions");
    for (uint32_t i = 0; written && i + 1 < groups.count; i++) {
        const struct group *group = &groups.at[order[i]];
        json_t *object =
            json_pack("{ss sI so so*}", "name", group->name, "paths", (json_int_t)group->paths,
                      "metrics", metrics_of(&inclusive, order[i]), "self",
                      self.by_metric ? metrics_of(&self, order[i]) : NULL);
        if (grouping == BY_KERNEL &&
            json_object_update_new(object, json_of_kernel(run, group->name)) != 0) {
            json_decref(object);
            object = NULL;
        }
        written = emit(i ? ",\n" : "\n", object, 0);
    }
    fputs("\n]", stdout);
    free(order);
    matrix_free(&inclusive);
    matrix_free(&self);
    groups_free(&groups);
    return written;
}

bool json_flat(const struct report *report)
{
    return write_groups(report, BY_FUNCTION);
}

bool json_kernels(const struct report *report)
{
    return write_groups(report, BY_KERNEL);
}

bool json_memory(const struct report *report)
{
    struct answers_request request = {report->run, report->tree, 0, report->depth};
    return emit("", json_of_memory_view(&request, report->error), JSON_EMBED);
}

bool json_advice(const struct report *report)
{
    struct answers_request request = {report->run, report->tree, 0, report->depth};
    return emit("", json_of_advice(&request, report->error), JSON_EMBED);
}

static json_t *device_list(const struct run *run)
{
    struct value_matrix matrix;
    json_t *list = matrix_fill(&matrix, run, device_values, run) ? json_array() : NULL;
    for (uint32_t place = 1; list && place < run->cuda_devices.count; place++) {
        const struct run_device *device = cuda_device_at(run, place);
        json_t *item = json_with_device(json_object(), run, run->cuda_devices.at[place]);
        json_object_update_new(
            item, json_pack("{ss* sI sI so}", "host", device->uuid[0] ? device->first.host : NULL,
                            "processes", (json_int_t)device->processes, "own_peak_bytes",
                            (json_int_t)device->peak_bytes, "metrics", metrics_of(&matrix, place)));
        json_array_append_new(list, item);
    }
    matrix_free(&matrix);
    return list;
}

static json_t *staging_list(const struct run *run)
{
    json_t *list = json_array();
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        const struct run_process *process = &run->process_list.at[i];
        if (process->staging_file[0])
            json_array_append_new(list,
                                  json_pack("{ss sI ss sI sb}", "host", process->host, "pid",
                                            (json_int_t)process->pid, "file", process->staging_file,
                                            "period_ms", (json_int_t)process->copy_period_ms,
                                            "finished", process->finished));
    }
    return list;
}

static json_t *heading(const struct report *report, const struct view *view)
{
    const struct run *run = report->tree->run;
    json_t *totals = json_object();
    for (uint32_t metric = 1; metric < run->metrics.count; metric++) {
        if (!run->metrics.at[metric].absent)
            totals = with_number(totals, run->metrics.at[metric].name, run_total(run, metric));
    }
    struct loss losses[LOSS_KINDS];
    list_losses(run, losses);
    json_t *lost = json_object();
    for (int i = 0; i < LOSS_KINDS; i++)
        lost = with_number(lost, losses[i].key, (int64_t)losses[i].count);
    json_t *warnings = json_array();
    for (uint32_t i = 1; i < run->warnings.count; i++)
        json_array_append_new(warnings, json_string(run->warnings.at[i].text));
    return json_pack("{ss sI sb so so so so so ss ss}", "command", run->command, "processes",
                     (json_int_t)run->processes, "complete", run_is_complete(run), "totals", totals,
                     "devices", device_list(run), "losses", lost, "warnings", warnings, "staging",
                     staging_list(run), "view", view->name, "metric",
                     run->metrics.at[report->metric].name);
}

bool json_report(const struct report *report, const struct view *view)
{
    if (!emit("{", heading(report, view), JSON_EMBED))
        return false;
    fputs(",\n", stdout);
    if (!view->json(report))
        return false;
    puts("}");
    return true;
}
