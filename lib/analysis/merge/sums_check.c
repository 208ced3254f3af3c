/* One check for each table of the sums. They admit only what merging profiles could have given. */
#include "lib/analysis/merge/sums_check.h"

#include "lib/analysis/merge/merge.h"

#include <stdlib.h>

enum {
    /* The longest path of a graph's launch, a marker, and the longest that made a node. */
    MAX_CONTEXT_DEPTH = 2 * 16384 + 1
};

struct checking {
    const struct cct_profile *sums;
    /* Of the contexts or the ranges, whichever are being checked. */
    uint32_t *depths;
    uint32_t index;
};

static bool has_string(const struct checking *checking, cct_string string)
{
    return string < checking->sums->counts[CCT_STRINGS];
}

static bool has(const struct checking *checking, enum cct_sum_table table, uint32_t index)
{
    return index == 0 || index < sums_count(checking->sums, table);
}

static bool has_parent(const struct checking *checking, uint32_t parent, uint32_t max_depth)
{
    if (parent >= checking->index)
        return false;
    checking->depths[checking->index] = checking->depths[parent] + 1;
    return checking->depths[checking->index] <= max_depth;
}

static bool valid_kernel(const struct checking *checking, const void *record)
{
    return has_string(checking, ((const struct cct_sum_kernel *)record)->name);
}

static bool valid_context(const struct checking *checking, const void *record)
{
    const struct cct_sum_context *context = record;
    const uint32_t *counts = checking->sums->counts;
    uint64_t offset = cct_frame_offset(context->frame);
    if (cct_frame_kind(context->frame) == CCT_FRAME_PYTHON &&
        (offset == 0 || offset >= counts[CCT_LOCATIONS]))
        return false;
    if (cct_frame_has_module(context->frame) &&
        cct_frame_module(context->frame) >= counts[CCT_MODULES])
        return false;
    return has_parent(checking, context->parent, MAX_CONTEXT_DEPTH);
}

static bool valid_creation(const struct checking *checking, const void *record)
{
    const struct cct_creation *creation = record;
    return creation->context && has(checking, CCT_SUM_CONTEXTS, creation->context) &&
           has(checking, CCT_SUM_CONTEXTS, creation->creator);
}

static bool valid_range(const struct checking *checking, const void *record)
{
    const struct cct_sum_range *range = record;
    return has_string(checking, range->domain) && has_string(checking, range->name) &&
           range->kind >= CCT_PUSHED_RANGE && range->kind <= CCT_RANGE_MARK &&
           has_parent(checking, range->parent, MAX_RANGE_DEPTH);
}

static bool is_site(const struct checking *checking, uint32_t index)
{
    const struct cct_sum_leaf *leaf = sums_record(checking->sums, CCT_SUM_LEAVES, index);
    return leaf->is_site;
}

static bool has_site(const struct checking *checking, uint32_t site)
{
    return site == 0 || (site < checking->index && is_site(checking, site));
}

static bool valid_leaf(const struct checking *checking, const void *record)
{
    const struct cct_sum_leaf *leaf = record;
    return has_string(checking, leaf->placeholder) && has_string(checking, leaf->api) &&
           has(checking, CCT_SUM_KERNELS, leaf->kernel) && has_string(checking, leaf->label) &&
           has_string(checking, leaf->error) && has(checking, CCT_SUM_CONTEXTS, leaf->context) &&
           has(checking, CCT_SUM_RANGES, leaf->ranges) && has_site(checking, leaf->source) &&
           has_site(checking, leaf->target) && has_site(checking, leaf->preceding) &&
           !(leaf->is_site && (leaf->source || leaf->target || leaf->preceding));
}

static bool valid_sample(const struct checking *checking, const void *record)
{
    const struct cct_sum_sample *sample = record;
    return sample->leaf && has(checking, CCT_SUM_LEAVES, sample->leaf) &&
           !is_site(checking, sample->leaf) && sample->metric &&
           sample->metric < checking->sums->counts[CCT_METRICS];
}

static bool valid_memory(const struct checking *checking, const void *record)
{
    const struct cct_sum_memory *memory = record;
    return valid_sample(checking, &memory->sample) && has_string(checking, memory->device);
}

static bool valid_function(const struct checking *checking, const void *record)
{
    return has(checking, CCT_SUM_KERNELS, ((const struct cct_sum_function *)record)->kernel);
}

static bool valid_configuration(const struct checking *checking, const void *record)
{
    const struct cct_sum_configuration *configuration = record;
    return has(checking, CCT_SUM_KERNELS, configuration->kernel) &&
           configuration->module_id >= NO_MODULE_ID && configuration->module_id <= UINT32_MAX;
}

static bool valid_duration(const struct checking *checking, const void *record)
{
    const struct cct_sum_duration *duration = record;
    return has(checking, CCT_SUM_KERNELS, duration->kernel) &&
           duration->bin < CCT_OCTAVES * CCT_STEPS;
}

/* A record refers only to the tables before its own. */
static const struct check {
    enum cct_sum_table table;
    const char *name;
    bool (*valid)(const struct checking *checking, const void *record);
} checks[] = {
    {CCT_SUM_KERNELS, "kernel", valid_kernel},
    {CCT_SUM_CONTEXTS, "context", valid_context},
    {CCT_SUM_CREATIONS, "creation", valid_creation},
    {CCT_SUM_RANGES, "range", valid_range},
    {CCT_SUM_LEAVES, "leaf", valid_leaf},
    {CCT_SUM_SAMPLES, "sample", valid_sample},
    {CCT_SUM_MEMORY, "sample of memory", valid_memory},
    {CCT_SUM_FUNCTIONS, "function", valid_function},
    {CCT_SUM_CONFIGURATIONS, "configuration", valid_configuration},
    {CCT_SUM_DURATIONS, "duration", valid_duration},
};

static bool check_table(struct cct_profile *sums, const struct check *check,
                        struct cct_error *error)
{
    uint64_t count = sums->mapping.tables[check->table].records;
    if (count >= UINT32_MAX)
        return cct_fail(error, "damaged: table %d has too many records", check->table);
    if (!cct_mapping_unpack(&sums->mapping, check->table, error))
        return false;
    struct checking checking = {sums, calloc(count + 1, sizeof *checking.depths), 1};
    if (!checking.depths)
        return cct_fail(error, "out of memory");
    while (checking.index < count &&
           check->valid(&checking, sums_record(sums, check->table, checking.index)))
        checking.index++;
    free(checking.depths);
    return checking.index >= count ||
           cct_fail(error, "damaged: %s %u is invalid", check->name, checking.index);
}

bool sums_open(struct cct_profile *sums, struct cct_place place, struct cct_error *error)
{
    /* Chunks are read in place, as whole words. */
    if (place.offset % CCT_CHUNK_ALIGNMENT != 0)
        return cct_fail(error, "damaged: they cannot be found");
    if (!cct_profile_open(sums, place, error))
        return false;
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < sizeof checks / sizeof *checks; i++)
        is_sound = check_table(sums, &checks[i], error);
    if (!is_sound)
        cct_profile_free(sums);
    return is_sound;
}
