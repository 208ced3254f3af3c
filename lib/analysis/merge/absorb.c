/* Translates each of the part's tables, in an order in which each refers only to those before it.
 */
#include "lib/analysis/merge/absorb.h"

#include "lib/analysis/run/device_memory.h"
#include "lib/analysis/run/devices.h"
#include "lib/analysis/run/failures.h"
#include "lib/analysis/run/kernels.h"

#include <stdlib.h>

/* Each array gives the run's index for the part's. */
struct absorbing {
    struct run *run;
    const struct run *part;
    uint32_t *metrics;
    uint32_t *modules;
    uint32_t *contexts;
    uint32_t *ranges;
    uint32_t *leaves;
    uint32_t *devices;
};

static void adopt(struct run *run, const char **text)
{
    *text = pool_raw(&run->strings, *text);
}

static void absorb_metrics_and_modules(const struct absorbing *maps)
{
    struct run *run = maps->run;
    for (uint32_t i = 1; i < maps->part->metrics.count; i++) {
        struct run_metric metric = maps->part->metrics.at[i];
        adopt(run, &metric.name);
        adopt(run, &metric.description);
        metric.total = cct_empty_value(metric.combine);
        maps->metrics[i] = table_add(&run->metrics.table, &metric);
        struct run_metric *known = &run->metrics.at[maps->metrics[i]];
        combine_into(&known->total, known->combine, maps->part->metrics.at[i].total);
    }
    for (uint32_t i = 1; i < maps->part->modules.count; i++) {
        struct run_module module = maps->part->modules.at[i];
        adopt(run, &module.identity);
        adopt(run, &module.path);
        adopt(run, &module.build_id);
        maps->modules[i] = table_add(&run->modules.table, &module);
    }
}

static void absorb_trees(const struct absorbing *maps)
{
    struct run *run = maps->run;
    for (uint32_t i = 1; i < maps->part->contexts.count; i++) {
        struct run_context context = maps->part->contexts.at[i];
        uint32_t module = cct_frame_module(context.frame);
        if (cct_frame_has_module(context.frame))
            context.frame = cct_make_frame(maps->modules[module], context.frame);
        context.parent = maps->contexts[context.parent];
        maps->contexts[i] = table_add(&run->contexts.table, &context);
    }
    for (uint32_t i = 1; i < maps->part->ranges.count; i++) {
        struct run_range range = maps->part->ranges.at[i];
        adopt(run, &range.domain);
        adopt(run, &range.name);
        adopt(run, &range.label);
        range.parent = maps->ranges[range.parent];
        maps->ranges[i] = table_add(&run->ranges.table, &range);
    }
}

static void absorb_leaves(const struct absorbing *maps)
{
    struct run *run = maps->run;
    const struct run_sample *samples = maps->part->samples.at;
    for (uint32_t i = 1; i < maps->part->leaves.count; i++) {
        struct run_leaf leaf = maps->part->leaves.at[i];
        adopt(run, &leaf.placeholder);
        adopt(run, &leaf.api);
        adopt(run, &leaf.kernel);
        leaf.context = maps->contexts[leaf.context];
        leaf.ranges = maps->ranges[leaf.ranges];
        leaf.source = maps->leaves[leaf.source];
        leaf.target = maps->leaves[leaf.target];
        leaf.first_sample = leaf.processes = leaf.last_process = 0;
        maps->leaves[i] = table_add(&run->leaves.table, &leaf);
        run->leaves.at[maps->leaves[i]].processes += maps->part->leaves.at[i].processes;
        struct sample_cursor cursor = {maps->leaves[i], 0};
        for (uint32_t at = maps->part->leaves.at[i].first_sample; at; at = samples[at].next)
            run_add_sample(run, &cursor, maps->metrics[samples[at].metric], samples[at].value);
    }
}

static void absorb_devices(const struct absorbing *maps)
{
    struct run *run = maps->run;
    for (uint32_t i = 1; i < maps->part->devices.count; i++) {
        struct run_device device = maps->part->devices.at[i];
        adopt(run, &device.key);
        adopt(run, &device.uuid);
        adopt(run, &device.name);
        adopt(run, &device.first.host);
        maps->devices[i] = devices_add(run, &device);
    }
    for (uint32_t i = 1; i < maps->part->device_memory.count; i++) {
        const struct device_memory *memory = &maps->part->device_memory.at[i];
        uint32_t index =
            device_memory_place(run, maps->leaves[memory->leaf], maps->devices[memory->device]);
        device_memory_combine(&run->device_memory.at[index], memory);
    }
}

static void absorb_kernels(struct run *run, const struct run *part)
{
    for (uint32_t i = 1; i < part->functions.count; i++) {
        struct run_function function = part->functions.at[i];
        adopt(run, &function.name);
        uint32_t index = table_add(&run->functions.table, &function);
        run->functions.at[index].has_namesake |= function.has_namesake;
    }
    for (uint32_t i = 1; i < part->configurations.count; i++) {
        struct run_configuration configuration = part->configurations.at[i];
        adopt(run, &configuration.kernel);
        configuration_add(run, &configuration);
    }
}

static void absorb_texts(struct run *run, struct table *texts, const struct table *part)
{
    for (uint32_t i = 1; i < part->count; i++) {
        struct run_text text = ((const struct run_text *)part->records)[i];
        adopt(run, &text.text);
        table_add(texts, &text);
    }
}

static void absorb_processes(struct run *run, const struct run *part)
{
    for (uint32_t i = 1; i < part->process_list.count; i++) {
        struct run_process process = part->process_list.at[i];
        adopt(run, &process.place.path);
        adopt(run, &process.run_id);
        adopt(run, &process.host);
        adopt(run, &process.staging_file);
        table_add(&run->process_list.table, &process);
    }
    absorb_texts(run, &run->cuda_functions.table, &part->cuda_functions.table);
    absorb_texts(run, &run->warnings.table, &part->warnings.table);
    absorb_texts(run, &run->skipped.table, &part->skipped.table);
    for (uint32_t i = 1; i < part->gaps.count; i++) {
        struct run_gap gap = part->gaps.at[i];
        adopt(run, &gap.cause);
        failures_add_gap(run, gap);
    }
    if (run->processes == 0)
        run->command = pool_raw(&run->strings, part->command);
    run->processes += part->processes;
    run->unfinished += part->unfinished;
    for (int loss = 0; loss < CCT_LOSS_COUNT; loss++)
        run->losses[loss] += part->losses[loss];
    run->untimed += part->untimed;
    run->overflowed += part->overflowed;
    run->has_values |= part->has_values;
    run->was_paused |= part->was_paused;
    run->has_unified_memory |= part->has_unified_memory;
    run->timing.has_timed |= part->timing.has_timed;
    run->timing.has_timeless |= part->timing.has_timeless;
}

bool run_absorb(struct run *run, const struct run *part, struct cct_error *error)
{
    struct absorbing maps = {run,
                             part,
                             calloc(part->metrics.count, sizeof *maps.metrics),
                             calloc(part->modules.count, sizeof *maps.modules),
                             calloc(part->contexts.count, sizeof *maps.contexts),
                             calloc(part->ranges.count, sizeof *maps.ranges),
                             calloc(part->leaves.count, sizeof *maps.leaves),
                             calloc(part->devices.count, sizeof *maps.devices)};
    bool ready = maps.metrics && maps.modules && maps.contexts && maps.ranges && maps.leaves &&
                 maps.devices && !run_out_of_memory(part);
    if (ready) {
        absorb_metrics_and_modules(&maps);
        absorb_trees(&maps);
        absorb_leaves(&maps);
        absorb_devices(&maps);
        absorb_kernels(run, part);
        absorb_processes(run, part);
    }
    free(maps.metrics);
    free(maps.modules);
    free(maps.contexts);
    free(maps.ranges);
    free(maps.leaves);
    free(maps.devices);
    if (run->modules.count > CCT_MODULE_LIMIT)
        return cct_fail(error, "the run has more than %d modules", CCT_MODULE_LIMIT - 1);
    return (ready && !run_out_of_memory(run)) || cct_fail(error, "out of memory");
}
