/* Translates a profile's indexes into the run's, and combines its rows. */
#include "lib/analysis/merge.h"

#include "lib/analysis/demangle.h"
#include "lib/analysis/kernels.h"
#include "lib/analysis/merge_attributes.h"

#include <stdlib.h>
#include <string.h>

#define WANTED UINT32_MAX

enum {
    MAX_PATH_LENGTH = 16384
};

static void merge_metrics(struct merge *merge)
{
    for (uint32_t i = 1; i < merge->profile->counts[CCT_METRICS]; i++) {
        const struct cct_metric *stored = &merge->profile->metrics[i];
        struct run_metric metric = {text_at(merge, stored->name),
                                    text_at(merge, stored->description),
                                    stored->unit,
                                    stored->combine,
                                    cct_empty_value(stored->combine),
                                    false};
        merge->metrics[i] = table_add(&merge->run->metrics.table, &metric);
    }
}

static bool merge_modules(struct merge *merge, struct cct_error *error)
{
    for (uint32_t i = 1; i < merge->profile->counts[CCT_MODULES]; i++) {
        const struct cct_module *stored = &merge->profile->modules[i];
        const char *path = names_raw(&merge->run->names, merge->profile->strings + stored->path);
        const char *build_id = text_at(merge, stored->build_id);
        struct run_module module = {build_id[0] ? build_id : path, stored->file_size,
                                    stored->modified_ns, path, build_id};
        merge->modules[i] = table_add(&merge->run->modules.table, &module);
        if (merge->modules[i] >= CCT_FIRST_MARKER)
            return cct_fail(error, "the run has more than %d modules", CCT_FIRST_MARKER - 1);
    }
    return true;
}

static bool find_parents(struct merge *merge, struct cct_error *error)
{
    uint32_t *depths = merge->contexts;
    for (uint32_t i = 1; i < merge->profile->counts[CCT_TRACES]; i++) {
        const struct cct_trace *trace = &merge->profile->traces[i];
        for (cct_handle handle = trace->first; handle < trace->first + trace->slots; handle++) {
            merge->parents[handle] = handle == trace->first ? trace->caller : handle - 1;
            depths[handle] = depths[merge->parents[handle]] + 1;
            if (depths[handle] > MAX_PATH_LENGTH)
                return cct_fail(error, "damaged: a path is over %d frames deep", MAX_PATH_LENGTH);
        }
    }
    memset(depths, 0, merge->profile->counts[CCT_FRAMES] * sizeof *depths);
    return true;
}

static void want(struct merge *merge, cct_handle handle)
{
    for (; handle && !merge->contexts[handle]; handle = merge->parents[handle])
        merge->contexts[handle] = WANTED;
}

/* Only contexts above an operation are kept. Every thread's root becomes the run's. */
static void merge_contexts(struct merge *merge)
{
    const struct cct_profile *profile = merge->profile;
    for (uint32_t i = 1; i < profile->counts[CCT_ROWS]; i++) {
        want(merge, profile->rows[i].context);
        want(merge, (cct_handle)merge->facets[profile->rows[i].attributes].graph_node);
    }
    for (cct_handle handle = 1; handle < profile->counts[CCT_FRAMES]; handle++) {
        if (merge->contexts[handle] != WANTED)
            continue;
        uint32_t module = cct_frame_module(profile->frames[handle]);
        struct run_context context = {profile->frames[handle],
                                      merge->contexts[merge->parents[handle]]};
        if (module < CCT_FIRST_MARKER)
            context.frame = cct_make_frame(merge->modules[module], context.frame);
        merge->contexts[handle] = module == CCT_MARK_THREAD
                                      ? context.parent
                                      : table_add(&merge->run->contexts.table, &context);
    }
}

static void merge_operations(struct merge *merge)
{
    for (uint32_t i = 0; i < merge->profile->counts[CCT_OPERATIONS]; i++) {
        const struct cct_operation *stored = &merge->profile->operations[i];
        merge->operations[i] = (struct run_leaf){
            .placeholder = text_at(merge, stored->placeholder),
            .api = text_at(merge, stored->api),
            .kernel = demangle(&merge->run->names, merge->profile->strings + stored->kernel),
        };
    }
}

static void add_value(struct run *run, uint32_t leaf, uint32_t id, int64_t value)
{
    struct run_metric *metric = &run->metrics.at[id];
    struct run_sample sample = {leaf, id, cct_empty_value(metric->combine)};
    uint32_t index = table_add(&run->samples.table, &sample);
    combine_into(&run->samples.at[index].value, metric->combine, value);
    combine_into(&metric->total, metric->combine, value);
}

static void add_derived(struct merge *merge, uint32_t leaf, uint32_t id, uint32_t traits,
                        int64_t value)
{
    uint32_t flags = merge->profile->metrics[id].flags;
    uint32_t metric = merge->metrics[id];
    if (flags & CCT_COUNTS_OPERATIONS)
        add_value(merge->run, leaf, CCT_M_OPERATIONS, value);
    if (flags & CCT_IS_DEVICE_TIME)
        add_value(merge->run, leaf, CCT_M_DEVICE_NS, value);
    if ((traits & CCT_PAGEABLE) && metric == CCT_M_COPIES)
        add_value(merge->run, leaf, CCT_M_PAGEABLE_COPIES, value);
    if ((traits & CCT_PAGEABLE) && metric == CCT_M_COPY_BYTES)
        add_value(merge->run, leaf, CCT_M_PAGEABLE_BYTES, value);
    if ((flags & CCT_AWAITS_TIME) && !(traits & CCT_TIMELESS)) {
        combine_into(&merge->awaiting_time, CCT_SUM, value);
        merge->run->has_timed_source = true;
    }
    if (metric == CCT_M_TIMED_OPERATIONS)
        combine_into(&merge->awaiting_time, CCT_SUM, (int64_t)(0 - (uint64_t)value));
}

static void merge_row(struct merge *merge, const struct cct_row *row)
{
    const struct cct_profile *profile = merge->profile;
    uint32_t traits = merge->facets[row->attributes].traits;
    uint32_t leaf = 0;
    merge->run->has_timeless_source |= (traits & CCT_TIMELESS) != 0;
    for (int slot = 0; slot < CCT_ROW_SLOTS; slot++) {
        uint32_t id = profile->layouts[row->layout].metrics[slot];
        int64_t value = id ? cct_profile_value(profile, row, slot) : 0;
        if (value == cct_empty_value(profile->metrics[id].combine))
            continue;
        leaf = leaf ? leaf : merge_leaf(merge, row);
        add_value(merge->run, leaf, merge->metrics[id], value);
        add_derived(merge, leaf, id, traits, value);
    }
}

static void merge_cuda_functions(struct run *run, const char *list)
{
    /* Every rank has the same list. */
    list = names_raw(&run->names, list);
    char *copy = list == run->merged_cuda_api ? NULL : strdup(list);
    run->merged_cuda_api = list;
    char *rest = copy;
    for (const char *name; (name = strsep(&rest, " "));) {
        if (name[0])
            table_add(&run->cuda_functions.table,
                      &(struct run_text){names_text(&run->names, name)});
    }
    free(copy);
}

static void merge_process(struct merge *merge)
{
    struct run *run = merge->run;
    const struct cct_profile *profile = merge->profile;
    if (run->processes++ == 0)
        run->command = names_text(&run->names, cct_profile_property(profile, "command"));
    run->unfinished += !profile->header.finished;
    for (int loss = 0; loss < CCT_LOSS_COUNT; loss++)
        run->losses[loss] += profile->header.losses[loss];
    if (merge->awaiting_time > 0)
        run->untimed += (uint64_t)merge->awaiting_time;
    merge_cuda_functions(run, cct_profile_property(profile, "cuda_api"));
    const char *failure = cct_profile_property(profile, "source_failure");
    if (failure[0])
        run_warn(run, names_format(&run->names, "not all was recorded: %s", failure));
}

bool merge_profile(struct run *run, const struct cct_profile *profile, struct cct_error *error)
{
    struct merge merge = {
        .run = run,
        .profile = profile,
        .metrics = calloc(profile->counts[CCT_METRICS], sizeof *merge.metrics),
        .modules = calloc(profile->counts[CCT_MODULES], sizeof *merge.modules),
        .contexts = calloc(profile->counts[CCT_FRAMES], sizeof *merge.contexts),
        .parents = calloc(profile->counts[CCT_FRAMES], sizeof *merge.parents),
        .facets = calloc(profile->counts[CCT_ATTRIBUTES], sizeof *merge.facets),
        .operations = calloc(profile->counts[CCT_OPERATIONS], sizeof *merge.operations),
    };
    bool ready = merge.metrics && merge.modules && merge.contexts && merge.parents &&
                 merge.facets && merge.operations;
    if (!ready)
        cct_fail(error, "out of memory");
    ready = ready && find_parents(&merge, error) && merge_modules(&merge, error);
    if (ready) {
        merge_metrics(&merge);
        merge_attributes(&merge);
        merge_contexts(&merge);
        merge_operations(&merge);
        for (uint32_t i = 1; i < profile->counts[CCT_ROWS]; i++)
            merge_row(&merge, &profile->rows[i]);
        merge_device_peaks(&merge);
        kernels_merge(run, profile);
        merge_process(&merge);
    }
    free(merge.metrics);
    free(merge.modules);
    free(merge.contexts);
    free(merge.parents);
    free(merge.facets);
    free(merge.operations);
    return ready;
}
