/* The tables of a run, and their values by leaf. */
#include "lib/analysis/run/run.h"

#include <stdlib.h>
#include <string.h>

bool run_init(struct run *run, const struct run_options *options)
{
    *run = (struct run){.command = ""};
    if (options)
        run->options = *options;
    if (!LIST_INIT(run->process_list) || !TABLE_INIT(run->metrics, name) ||
        !TABLE_INIT(run->modules, modified_ns) || !TREE_INIT(run->contexts, parent, parent) ||
        !TREE_INIT(run->leaves, is_site, context) || !TABLE_INIT(run->ranges, kind) ||
        !TABLE_INIT(run->devices, key) || !TABLE_INIT(run->device_memory, device) ||
        !LIST_INIT(run->cuda_devices) || !TABLE_INIT(run->functions, id) ||
        !TABLE_INIT(run->configurations, shape) || !LIST_INIT(run->samples) ||
        !TABLE_INIT(run->cuda_functions, text) || !TABLE_INIT(run->warnings, text) ||
        !TABLE_INIT(run->gaps, cause) || !TABLE_INIT(run->skipped, text) ||
        !TABLE_INIT(run->stored_skips, text) || !known_names_init(&run->known))
        return false;
    for (int id = 1; id < CCT_METRIC_COUNT; id++) {
        const struct cct_metric_info *info = &cct_builtin_metrics[id];
        struct run_metric metric = {pool_raw(&run->strings, info->name),
                                    info->description,
                                    info->unit,
                                    info->combine,
                                    cct_empty_value(info->combine),
                                    false};
        table_add(&run->metrics.table, &metric);
    }
    return !run_out_of_memory(run);
}

bool run_out_of_memory(const struct run *run)
{
    return run->strings.failed || run->process_list.table.failed || run->metrics.table.failed ||
           run->modules.table.failed || run->contexts.table.failed || run->leaves.table.failed ||
           run->samples.table.failed || run->ranges.table.failed || run->devices.table.failed ||
           run->device_memory.table.failed || run->cuda_devices.table.failed ||
           run->functions.table.failed || run->configurations.table.failed ||
           run->cuda_functions.table.failed || run->warnings.table.failed ||
           run->gaps.table.failed || run->skipped.table.failed || run->stored_skips.table.failed ||
           known_names_failed(&run->known);
}

void run_free(struct run *run)
{
    table_free(&run->process_list.table);
    table_free(&run->metrics.table);
    table_free(&run->modules.table);
    table_free(&run->contexts.table);
    table_free(&run->leaves.table);
    table_free(&run->samples.table);
    table_free(&run->ranges.table);
    table_free(&run->devices.table);
    table_free(&run->device_memory.table);
    table_free(&run->cuda_devices.table);
    table_free(&run->functions.table);
    table_free(&run->configurations.table);
    table_free(&run->cuda_functions.table);
    table_free(&run->warnings.table);
    table_free(&run->gaps.table);
    table_free(&run->skipped.table);
    table_free(&run->stored_skips.table);
    known_names_free(&run->known);
    pool_free(&run->strings);
}

void run_add_sample(struct run *run, struct sample_cursor *cursor, uint32_t metric, int64_t value)
{
    uint32_t *first = &run->leaves.at[cursor->leaf].first_sample;
    uint32_t index = run->samples.at[cursor->last].next;
    uint32_t before = 0;
    if (!index || run->samples.at[index].metric != metric) {
        for (index = *first; index && run->samples.at[index].metric != metric;
             index = run->samples.at[index].next)
            before = index;
    }
    if (index) {
        combine_into(&run->samples.at[index].value, run->metrics.at[metric].combine, value);
    } else {
        index =
            table_add(&run->samples.table, &(struct run_sample){cursor->leaf, metric, value, 0});
        *(before ? &run->samples.at[before].next : first) = index;
    }
    cursor->last = index;
}

void run_leaf_metrics(const struct run *run, uint32_t leaf, int64_t values[CCT_METRIC_COUNT])
{
    const struct run_sample *samples = run->samples.at;
    memset(values, 0, CCT_METRIC_COUNT * sizeof *values);
    for (uint32_t at = run->leaves.at[leaf].first_sample; at; at = samples[at].next) {
        if (samples[at].metric < CCT_METRIC_COUNT)
            values[samples[at].metric] = shown_value(samples[at].value);
    }
}

uint32_t run_metric(const struct run *run, const char *name)
{
    return table_find(&run->metrics.table,
                      &(struct run_metric){.name = pool_find(&run->strings, name)});
}

bool run_has_metric(const struct run *run, uint32_t metric, struct cct_error *error)
{
    return !run->metrics.at[metric].absent ||
           cct_fail(error,
                    "this run has no %s: --cuda sanitizer records no device times; choose a count "
                    "or a size, or run again with --cuda cupti",
                    run->metrics.at[metric].name);
}

int64_t *run_empty_values(const struct run *run, uint32_t metric, uint32_t count)
{
    int64_t *values = calloc(count, sizeof *values);
    int64_t empty = cct_empty_value(run->metrics.at[metric].combine);
    for (uint32_t i = 0; values && empty && i < count; i++)
        values[i] = empty;
    return values;
}

int64_t *run_leaf_values(const struct run *run, uint32_t metric)
{
    int64_t *values = run_empty_values(run, metric, run->leaves.count);
    for (uint32_t i = 1; values && i < run->samples.count; i++) {
        if (run->samples.at[i].metric == metric)
            values[run->samples.at[i].leaf] = run->samples.at[i].value;
    }
    return values;
}
