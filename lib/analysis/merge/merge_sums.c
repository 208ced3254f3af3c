/* Records join the run in the order in which they were stored, so that ties fall as they did. */
#include "lib/analysis/merge/merge_sums.h"

#include "lib/analysis/merge/sums_check.h"
#include "lib/analysis/run/device_memory.h"
#include "lib/analysis/run/kernels.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/run/range_times.h"

#include <stdlib.h>
#include <sys/param.h>

/* Each list is indexed as the sums index that table, and gives the run's counterpart. */
struct adding {
    struct merge *merge;
    struct run *run;
    TABLE_OF(const char *) kernels;
    TABLE_OF(uint32_t) contexts;
    TABLE_OF(uint32_t) ranges;
    TABLE_OF(uint32_t) leaves;
    struct sample_cursor cursor;
    bool adds_devices;
    bool lacks_device;
};

static const char *text_at(const struct adding *adding, cct_string string)
{
    return pool_text(&adding->run->strings, adding->merge->profile->strings + string);
}

static void add_kernel(struct adding *adding, const void *record)
{
    const struct cct_sum_kernel *stored = record;
    const char *name =
        stored->is_symbol
            ? namesakes_add_kernel(adding->run, adding->merge->profile->strings + stored->name)
            : text_at(adding, stored->name);
    table_add(&adding->kernels.table, &name);
}

static void add_context(struct adding *adding, const void *record)
{
    const struct cct_sum_context *stored = record;
    struct run_context context = {merge_frame(adding->merge, stored->frame),
                                  adding->contexts.at[stored->parent]};
    table_add(&adding->contexts.table,
              &(uint32_t){table_add(&adding->run->contexts.table, &context)});
}

static void add_creation(struct adding *adding, const void *record)
{
    const struct cct_creation *stored = record;
    table_add(&adding->run->creations.table,
              &(struct run_creation){adding->contexts.at[stored->context],
                                     adding->contexts.at[stored->creator]});
}

static void add_range(struct adding *adding, const void *record)
{
    const struct cct_sum_range *stored = record;
    uint32_t index = run_add_range(
        adding->run,
        (struct run_range){text_at(adding, stored->domain), text_at(adding, stored->name),
                           adding->ranges.at[stored->parent], .kind = stored->kind});
    range_time_add(&adding->run->ranges.at[index].time,
                   &(struct range_time){stored->count, stored->ns, stored->open, stored->untimed});
    table_add(&adding->ranges.table, &index);
}

static uint32_t place_leaf(struct adding *adding, const struct cct_sum_leaf *stored)
{
    struct run *run = adding->run;
    struct run_leaf leaf = {
        text_at(adding, stored->placeholder), text_at(adding, stored->api),
        adding->kernels.at[stored->kernel],   text_at(adding, stored->label),
        text_at(adding, stored->error),       adding->contexts.at[stored->context],
        adding->ranges.at[stored->ranges],    stored->memory,
        adding->leaves.at[stored->source],    adding->leaves.at[stored->target],
        adding->leaves.at[stored->preceding], .is_site = stored->is_site != 0};
    leaf.follows_other_thread = leaf.preceding && stored->follows_other_thread;
    uint32_t index = table_add(&run->leaves.table, &leaf);
    uint32_t *processes = &run->leaves.at[index].processes;
    /* Without sites several become one, and a process may be in each of them. */
    *processes = run->options.with_sites ? *processes + stored->processes
                                         : MAX(*processes, stored->processes);
    run->has_values |= stored->processes > 0;
    return index;
}

static void add_leaf(struct adding *adding, const void *record)
{
    const struct cct_sum_leaf *stored = record;
    bool is_wanted = !stored->is_site || adding->run->options.with_sites;
    table_add(&adding->leaves.table, &(uint32_t){is_wanted ? place_leaf(adding, stored) : 0});
}

static void add_sample(struct adding *adding, const void *record)
{
    const struct cct_sum_sample *stored = record;
    uint32_t leaf = adding->leaves.at[stored->leaf];
    uint32_t metric = adding->merge->metrics.at[stored->metric];
    if (adding->cursor.leaf != leaf)
        adding->cursor = (struct sample_cursor){leaf, 0};
    if (run_keeps_samples_of(adding->run, metric))
        run_add_sample(adding->run, &adding->cursor, metric, stored->value);
}

static uint32_t device_of(struct adding *adding, cct_string key)
{
    struct table *devices = &adding->run->devices.table;
    struct run_device wanted = {text_at(adding, key), "", "", .first.host = ""};
    uint32_t device =
        adding->adds_devices ? table_add(devices, &wanted) : table_find(devices, &wanted);
    adding->lacks_device |= !device;
    return device;
}

static void add_memory(struct adding *adding, const void *record)
{
    const struct cct_sum_memory *stored = record;
    struct run *run = adding->run;
    if (!run->options.with_sites)
        return;
    uint32_t index = device_memory_place(run, adding->leaves.at[stored->sample.leaf],
                                         stored->device ? device_of(adding, stored->device) : 0);
    device_memory_add(&run->device_memory.at[index],
                      adding->merge->metrics.at[stored->sample.metric], stored->sample.value);
}

static void add_function(struct adding *adding, const void *record)
{
    const struct cct_sum_function *stored = record;
    struct run_function function = {adding->kernels.at[stored->kernel],
                                    stored->module_id,
                                    stored->context_id,
                                    stored->index,
                                    stored->id,
                                    false};
    uint32_t index = table_add(&adding->run->functions.table, &function);
    adding->run->functions.at[index].has_namesake |= stored->has_namesake != 0;
}

static void add_configuration(struct adding *adding, const void *record)
{
    const struct cct_sum_configuration *stored = record;
    kernels_add_configuration(
        adding->run,
        &(struct run_configuration){adding->kernels.at[stored->kernel], stored->module_id,
                                    stored->shape, stored->launches, stored->timed, stored->ns,
                                    stored->min_ns, stored->max_ns});
}

static void add_duration(struct adding *adding, const void *record)
{
    const struct cct_sum_duration *stored = record;
    kernels_add_duration(adding->run, (struct run_duration){adding->kernels.at[stored->kernel],
                                                            stored->bin, stored->is_first != 0,
                                                            stored->launches, stored->ns});
}

/* A list that is short of a record must not be indexed. */
static bool lacks_memory(const struct adding *adding)
{
    return adding->kernels.table.failed || adding->contexts.table.failed ||
           adding->ranges.table.failed || adding->leaves.table.failed;
}

static void add_tables(struct adding *adding)
{
    static void (*const adders[CCT_SUM_TABLES_END])(struct adding *, const void *) = {
        [CCT_SUM_KERNELS] = add_kernel,
        [CCT_SUM_CONTEXTS] = add_context,
        [CCT_SUM_CREATIONS] = add_creation,
        [CCT_SUM_RANGES] = add_range,
        [CCT_SUM_LEAVES] = add_leaf,
        [CCT_SUM_SAMPLES] = add_sample,
        [CCT_SUM_MEMORY] = add_memory,
        [CCT_SUM_FUNCTIONS] = add_function,
        [CCT_SUM_CONFIGURATIONS] = add_configuration,
        [CCT_SUM_DURATIONS] = add_duration,
    };
    const struct cct_profile *sums = adding->merge->profile;
    adding->kernels.at[0] = text_at(adding, 0);
    for (enum cct_sum_table table = CCT_SUM_KERNELS; table < CCT_SUM_TABLES_END; table++) {
        for (uint32_t i = 1; i < sums_count(sums, table) && !lacks_memory(adding); i++)
            adders[table](adding, sums_record(sums, table, i));
    }
}

static bool add_all(struct merge *merge, bool adds_devices, struct cct_error *error)
{
    if (!merge_catch_up(merge, error))
        return false;
    struct adding adding = {merge, merge->run, .adds_devices = adds_devices};
    if (LIST_INIT(adding.kernels) && LIST_INIT(adding.contexts) && LIST_INIT(adding.ranges) &&
        LIST_INIT(adding.leaves))
        add_tables(&adding);
    bool whole = !lacks_memory(&adding) && !run_out_of_memory(merge->run);
    table_free(&adding.kernels.table);
    table_free(&adding.contexts.table);
    table_free(&adding.ranges.table);
    table_free(&adding.leaves.table);
    if (!whole)
        return cct_fail(error, "out of memory");
    return !adding.lacks_device ||
           cct_fail(error, "damaged: they name a device that no process has");
}

bool merge_sums(struct merge *merge, struct cct_error *error)
{
    return add_all(merge, false, error);
}

bool merge_sums_at(struct run *run, struct cct_place place, struct cct_error *error)
{
    struct cct_profile sums;
    struct merge merge;
    if (!sums_open(&sums, place, error))
        return false;
    merge_begin(&merge, run, &sums);
    bool merged = add_all(&merge, true, error);
    merge_end(&merge);
    cct_profile_free(&sums);
    return merged;
}
