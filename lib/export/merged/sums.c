/* Every table keeps the run's numbers. Names are stored as profiles have them, not as shown. */
#include "lib/export/merged/sums.h"

#include "lib/analysis/merge/merge.h"
#include "lib/analysis/run/device_memory.h"
#include "lib/analysis/symbols/profile_draft.h"

#include <stdlib.h>

struct summing {
    struct run *run;
    struct profile_draft draft;
    TABLE_OF(struct kernel_record {
        const char *label;
        uint32_t record;
    })
    kernels;
};

static cct_string string_of(struct summing *summing, const char *text)
{
    return draft_string(&summing->draft, text);
}

static void add_cuda_api(struct summing *summing)
{
    struct run *run = summing->run;
    char *list = NULL;
    size_t size;
    FILE *out = open_memstream(&list, &size);
    for (uint32_t i = 1; out && i < run->cuda_functions.count; i++)
        fprintf(out, "%s ", run->cuda_functions.at[i].text);
    if (out && fclose(out) == 0)
        draft_add_property(&summing->draft, CUDA_API_PROPERTY, pool_raw(&run->strings, list));
    else
        run->strings.failed = true;
    free(list);
}

/* The tables that a process's profile has too. */
static void add_definitions(struct summing *summing)
{
    const struct run *run = summing->run;
    struct profile_draft *draft = &summing->draft;
    add_cuda_api(summing);
    for (uint32_t i = 1; i < run->python_properties.count; i++)
        draft_add_property(draft, run->python_properties.at[i].key,
                           run->python_properties.at[i].value);
    for (uint32_t i = 1; i < run->metrics.count; i++) {
        const struct run_metric *metric = &run->metrics.at[i];
        draft_add(draft, CCT_METRICS,
                  &(struct cct_metric){string_of(summing, metric->name),
                                       string_of(summing, metric->description),
                                       (uint16_t)metric->unit, (uint16_t)metric->combine, 0});
    }
    draft_add_modules(draft, run);
    for (uint32_t i = 1; i < run->locations.count; i++) {
        const struct run_location *location = &run->locations.at[i];
        draft_add(draft, CCT_LOCATIONS,
                  &(struct cct_location){string_of(summing, location->stored_function),
                                         string_of(summing, location->stored_file), location->line,
                                         0});
    }
}

/* Also those without values, since each may be another's namesake. */
static void add_symbols(struct summing *summing)
{
    const struct known_names *known = &summing->run->known;
    for (uint32_t i = 1; i < known->kernels.count; i++) {
        const struct kernel_symbol *kernel = &known->kernels.at[i];
        uint32_t record =
            draft_add(&summing->draft, CCT_SUM_KERNELS,
                      &(struct cct_sum_kernel){string_of(summing, kernel->symbol), 1});
        table_add(&summing->kernels.table,
                  &(struct kernel_record){known->functions.at[kernel->function].label, record});
    }
}

static uint32_t kernel_of(struct summing *summing, const char *label)
{
    if (!label[0])
        return 0;
    struct kernel_record wanted = {label, summing->draft.tables[CCT_SUM_KERNELS].count};
    uint32_t index = table_add(&summing->kernels.table, &wanted);
    if (summing->kernels.at[index].record == wanted.record)
        draft_add(&summing->draft, CCT_SUM_KERNELS,
                  &(struct cct_sum_kernel){string_of(summing, label), 0});
    return summing->kernels.at[index].record;
}

static void add_paths(struct summing *summing)
{
    const struct run *run = summing->run;
    struct profile_draft *draft = &summing->draft;
    for (uint32_t i = 1; i < run->contexts.count; i++)
        draft_add(
            draft, CCT_SUM_CONTEXTS,
            &(struct cct_sum_context){run->contexts.at[i].frame, run->contexts.at[i].parent, 0});
    for (uint32_t i = 1; i < run->creations.count; i++)
        draft_add(
            draft, CCT_SUM_CREATIONS,
            &(struct cct_creation){run->creations.at[i].context, run->creations.at[i].creator});
    for (uint32_t i = 1; i < run->ranges.count; i++) {
        const struct run_range *range = &run->ranges.at[i];
        draft_add(draft, CCT_SUM_RANGES,
                  &(struct cct_sum_range){string_of(summing, range->domain),
                                          string_of(summing, range->name), range->parent,
                                          range->kind, range->time.count, range->time.ns,
                                          range->time.open, range->time.untimed});
    }
    for (uint32_t i = 1; i < run->leaves.count; i++) {
        const struct run_leaf *leaf = &run->leaves.at[i];
        draft_add(draft, CCT_SUM_LEAVES,
                  &(struct cct_sum_leaf){
                      string_of(summing, leaf->placeholder), string_of(summing, leaf->api),
                      kernel_of(summing, leaf->kernel), string_of(summing, leaf->label),
                      string_of(summing, leaf->error), leaf->context, leaf->ranges, leaf->memory,
                      leaf->source, leaf->target, leaf->preceding, leaf->follows_other_thread,
                      leaf->is_site, leaf->processes});
    }
}

/* The count of allocations is stored even if it is 0, so that the record is there. */
static void add_memory(struct summing *summing, const struct device_memory *memory)
{
    cct_string device = string_of(summing, summing->run->devices.at[memory->device].key);
    int64_t values[CCT_METRIC_COUNT];
    device_memory_metrics(memory, values);
    for (uint32_t metric = 1; metric < CCT_METRIC_COUNT; metric++) {
        if (values[metric] || metric == CCT_M_ALLOCS)
            draft_add(&summing->draft, CCT_SUM_MEMORY,
                      &(struct cct_sum_memory){{memory->leaf, metric, values[metric]}, device, 0});
    }
}

static void add_values(struct summing *summing)
{
    const struct run *run = summing->run;
    for (uint32_t i = 1; i < run->samples.count; i++) {
        const struct run_sample *sample = &run->samples.at[i];
        draft_add(&summing->draft, CCT_SUM_SAMPLES,
                  &(struct cct_sum_sample){sample->leaf, sample->metric, sample->value});
    }
    for (uint32_t i = 1; i < run->device_memory.count; i++)
        add_memory(summing, &run->device_memory.at[i]);
}

static void add_kernel_details(struct summing *summing)
{
    const struct run *run = summing->run;
    struct profile_draft *draft = &summing->draft;
    for (uint32_t i = 1; i < run->functions.count; i++) {
        const struct run_function *at = &run->functions.at[i];
        draft_add(draft, CCT_SUM_FUNCTIONS,
                  &(struct cct_sum_function){kernel_of(summing, at->name), at->module_id,
                                             at->context_id, at->index, at->id, at->has_namesake});
    }
    for (uint32_t i = 1; i < run->configurations.count; i++) {
        const struct run_configuration *at = &run->configurations.at[i];
        draft_add(draft, CCT_SUM_CONFIGURATIONS,
                  &(struct cct_sum_configuration){kernel_of(summing, at->kernel), 0, at->module_id,
                                                  at->shape, at->launches, at->timed, at->ns,
                                                  at->min_ns, at->max_ns});
    }
    for (uint32_t i = 1; i < run->durations.count; i++) {
        const struct run_duration *at = &run->durations.at[i];
        draft_add(draft, CCT_SUM_DURATIONS,
                  &(struct cct_sum_duration){kernel_of(summing, at->kernel), at->bin, at->is_first,
                                             0, at->launches, at->ns});
    }
}

static bool fill(struct summing *summing, struct cct_profile *result)
{
    add_definitions(summing);
    add_symbols(summing);
    add_paths(summing);
    add_values(summing);
    add_kernel_details(summing);
    return draft_lend(&summing->draft, result) && !summing->kernels.table.failed &&
           !run_out_of_memory(summing->run);
}

void sums_pack(struct packer *packer, struct run *run)
{
    struct summing summing = {.run = run};
    const struct table *tables = summing.draft.tables;
    struct cct_profile result;
    packer->failed = !(draft_init(&summing.draft) && TABLE_INIT(summing.kernels, label) &&
                       fill(&summing, &result));
    if (!packer->failed) {
        packer_begin(packer, &result);
        packer_add_tables(packer, &result);
        for (uint32_t table = CCT_SUM_KERNELS; table < CCT_SUM_TABLES_END; table++)
            packer_add_table(packer, table, tables[table].records, tables[table].count);
    }
    draft_free(&summing.draft);
    table_free(&summing.kernels.table);
}
