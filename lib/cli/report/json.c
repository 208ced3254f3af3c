/* The members before the view's own: what ran, its totals, and what is missing from them. */
#include "lib/cli/report/json.h"

#include "lib/analysis/run/devices.h"
#include "lib/analysis/run/losses.h"
#include "lib/cli/report/common/value_matrix.h"
#include "lib/export/common/idle_json.h"
#include "lib/export/common/json.h"

enum {
    SHARE_DIGITS = 6
};

static int64_t *device_values(const void *run, uint32_t metric)
{
    return devices_values(run, metric);
}

static json_t *device_list(const struct run *run)
{
    struct value_matrix matrix;
    json_t *list = matrix_fill(&matrix, run, device_values, run) ? json_array() : NULL;
    for (uint32_t place = 1; list && place <= device_count(run); place++) {
        const struct run_device *device = device_at(run, place);
        json_t *item = json_with_device(json_object(), run, run->listed_devices.at[place]);
        json_object_update_new(item, json_pack("{ss* sI sI so}", "host",
                                               device->uuid[0] ? device->first.host : NULL,
                                               "processes", (json_int_t)device->processes,
                                               "own_peak_bytes", (json_int_t)device->peak_bytes,
                                               "metrics", matrix_json(&matrix, place)));
        list = json_with_item(
            list, json_with_members(item, json_of_busy_time(run, run->listed_devices.at[place])));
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

static json_t *error_counts(const struct run *run)
{
    json_t *counts = json_object();
    for (uint32_t i = 1; i < run->errors.count; i++)
        counts =
            json_with_member(counts, run->errors.at[i].name, json_integer(run->errors.at[i].calls));
    return counts;
}

static json_t *heading(const struct report *report, const struct view *view)
{
    const struct run *run = report->tree->run;
    json_t *totals = json_object();
    for (uint32_t metric = 1; metric < run->metrics.count; metric++) {
        if (!run->metrics.at[metric].absent)
            totals = json_with_member(totals, run->metrics.at[metric].name,
                                      json_integer(run_total(run, metric)));
    }
    struct loss losses[LOSS_KINDS];
    list_losses(run, losses);
    json_t *lost = json_object();
    for (int i = 0; i < LOSS_KINDS; i++)
        lost = json_with_member(lost, losses[i].key, json_integer((int64_t)losses[i].count));
    json_t *members = json_pack("{ss sI sb}", "command", run->command, "processes",
                                (json_int_t)run->processes, "complete", run_is_complete(run));
    return json_with_members(json_with_members(members, json_of_wall_time(run)),
                             json_pack("{so so so so so so ss ss}", "totals", totals, "devices",
                                       device_list(run), "errors", error_counts(run), "losses",
                                       lost, "warnings", json_of_warnings(run), "staging",
                                       staging_list(run), "view", view->name, "metric",
                                       run->metrics.at[report->metric].name));
}

bool json_report(const struct report *report, const struct view *view)
{
    if (!json_print("{", heading(report, view), JSON_EMBED | JSON_REAL_PRECISION(SHARE_DIGITS)))
        return false;
    fputs(",\n", stdout);
    if (!view->json(report))
        return false;
    puts("}");
    return true;
}
