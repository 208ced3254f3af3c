/* The tables of a run, and their values by leaf. */
#include "lib/analysis/run/run.h"

#include "cct/base/words.h"
#include "cct/format/python_files.h"

#include <stdlib.h>
#include <string.h>

/* Where one of a run's tables is, and what it holds. */
struct run_table {
    size_t offset;
    size_t record_size;
    size_t key_size;
    size_t parent_offset;
};

#define RECORD(field) __typeof__(*((struct run *)NULL)->field.at)
#define LIST(field) offsetof(struct run, field), sizeof(RECORD(field)), 0, 0
#define KEYED(field, last)                                                                         \
    offsetof(struct run, field), sizeof(RECORD(field)), KEY_SIZE(RECORD(field), last), 0
#define TREE(field, last, parent)                                                                  \
    offsetof(struct run, field), sizeof(RECORD(field)), KEY_SIZE(RECORD(field), last),             \
        offsetof(RECORD(field), parent)

/* As LIST_INIT, TABLE_INIT and TREE_INIT would make them. */
static const struct run_table tables[] = {
    {LIST(process_list)},
    {KEYED(metrics, name)},
    {KEYED(modules, modified_ns)},
    {KEYED(locations, line)},
    {KEYED(sources, file)},
    {KEYED(cell_names, file)},
    {KEYED(packages, text)},
    {KEYED(python_properties, value)},
    {TREE(contexts, parent, parent)},
    {KEYED(creations, creator)},
    {KEYED(thread_functions, line)},
    {TREE(leaves, is_site, context)},
    {LIST(samples)},
    {KEYED(ranges, kind)},
    {KEYED(devices, key)},
    {KEYED(device_memory, device)},
    {LIST(device_uses)},
    {KEYED(busy_grids, device)},
    {LIST(stretches)},
    {LIST(listed_devices)},
    {KEYED(functions, id)},
    {KEYED(configurations, shape)},
    {KEYED(durations, is_first)},
    {KEYED(cuda_functions, text)},
    {KEYED(warnings, text)},
    {KEYED(gaps, cause)},
    {KEYED(errors, name)},
    {KEYED(skipped, text)},
    {KEYED(stored_skips, text)},
    {KEYED(known.frames, frame)},
    {LIST(known.sources)},
    {KEYED(known.calls, callee)},
    {LIST(known.tail_callers)},
    {KEYED(known.functions, definition)},
    {KEYED(known.labels, is_kernel)},
    {KEYED(known.kernels, symbol)},
    {KEYED(known.unread_modules, path)},
    {KEYED(known.directories, path)},
    {KEYED(known.files, size)},
    {KEYED(known.details, module)},
    {KEYED(known.found, key)},
};

enum {
    TABLES = sizeof tables / sizeof *tables
};

static struct table *table_at(const struct run *run, size_t index)
{
    return (struct table *)((const char *)run + tables[index].offset);
}

bool run_init(struct run *run, const struct run_options *options)
{
    *run = (struct run){.command = ""};
    if (options)
        run->options = *options;
    for (size_t i = 0; i < TABLES; i++) {
        if (!table_init(table_at(run, i), tables[i].record_size, tables[i].key_size))
            return false;
        table_at(run, i)->parent_offset = tables[i].parent_offset;
    }
    for (int id = 1; id < CCT_METRIC_COUNT; id++) {
        const struct cct_metric_info *info = &cct_builtin_metrics[id];
        struct run_metric metric = {pool_raw(&run->strings, info->name), info->description,
                                    info->unit, info->combine,
                                    .total = cct_empty_value(info->combine)};
        table_add(&run->metrics.table, &metric);
    }
    return !run_out_of_memory(run);
}

bool run_out_of_memory(const struct run *run)
{
    bool failed = run->strings.failed;
    for (size_t i = 0; i < TABLES; i++)
        failed |= table_at(run, i)->failed;
    return failed;
}

void run_free(struct run *run)
{
    for (size_t i = 0; i < TABLES; i++)
        table_free(table_at(run, i));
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
    if (run->metrics.at[metric].is_too_new)
        return cct_fail(error, "this run has no %s: an older gpucct recorded %s; run it again",
                        run->metrics.at[metric].name,
                        run->old_processes < run->processes ? "some of its processes" : "it");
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

const char *run_package_part(const struct run *run, const char *file)
{
    const char *part = cct_python_package_part(file);
    for (uint32_t i = 1; !part && i < run->packages.count; i++) {
        const char *package = run->packages.at[i].text;
        size_t length = strlen(package);
        if (cct_starts_with(file, package) && (!file[length] || file[length] == '/'))
            part = file + (basename(package) - package);
    }
    return part;
}
