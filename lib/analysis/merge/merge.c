/* Translates a profile's indexes into the run's. */
#include "lib/analysis/merge/merge.h"

#include "cct/read/context_hash.h"
#include "lib/analysis/util/selection.h"

#include <stdlib.h>
#include <string.h>

#define NO_CONTEXT UINT32_MAX

static const char *text_at(const struct merge *merge, cct_string string)
{
    return pool_text(&merge->run->strings, merge->profile->strings + string);
}

static uint32_t place_in(const struct merge *merge, struct table *table, const void *record)
{
    return merge->only_finds ? table_find(table, record) : table_add(table, record);
}

/* Below a context that the run lacks, this is no context either. */
static uint32_t place_context(const struct merge *merge, struct run_context context)
{
    uint32_t index = place_in(merge, &merge->run->contexts.table, &context);
    return index || !merge->only_finds ? index : NO_CONTEXT;
}

void merge_begin(struct merge *merge, struct run *run, const struct cct_profile *profile)
{
    *merge = (struct merge){.run = run, .profile = profile, .rows = 1};
    if (LIST_INIT(merge->metrics) && LIST_INIT(merge->modules) && LIST_INIT(merge->contexts) &&
        LIST_INIT(merge->attributes) && TABLE_INIT(merge->devices, ordinal) &&
        LIST_INIT(merge->operations) && LIST_INIT(merge->locations)) {
        const char *none = pool_text(&run->strings, "");
        merge->operations.at[0] = (struct run_leaf){
            .placeholder = none, .api = none, .kernel = none, .label = none, .error = none};
    }
}

void merge_end(struct merge *merge)
{
    table_free(&merge->metrics.table);
    table_free(&merge->modules.table);
    table_free(&merge->locations.table);
    table_free(&merge->contexts.table);
    table_free(&merge->attributes.table);
    table_free(&merge->operations.table);
    table_free(&merge->devices.table);
    cct_map_free(&merge->counters);
}

static bool add_metric(struct merge *merge, uint32_t index)
{
    const struct cct_metric *stored = &merge->profile->metrics[index];
    struct run_metric metric = {.name = text_at(merge, stored->name),
                                .description = text_at(merge, stored->description),
                                .unit = stored->unit,
                                .combine = stored->combine,
                                .total = cct_empty_value(stored->combine)};
    uint32_t id = place_in(merge, &merge->run->metrics.table, &metric);
    return table_add(&merge->metrics.table, &id);
}

static bool add_module(struct merge *merge, uint32_t index)
{
    const struct cct_module *stored = &merge->profile->modules[index];
    const char *path = pool_raw(&merge->run->strings, merge->profile->strings + stored->path);
    const char *build_id = text_at(merge, stored->build_id);
    struct run_module module = {cct_module_identity(build_id, path), stored->file_size,
                                stored->modified_ns, path, build_id};
    uint32_t id = table_add(&merge->run->modules.table, &module);
    return id < CCT_MODULE_LIMIT && table_add(&merge->modules.table, &id);
}

/* A context joins the run only when something asks for it. */
static bool add_handle(struct merge *merge, uint32_t index)
{
    (void)index;
    return table_add(&merge->contexts.table, &(uint32_t){0});
}

static uint32_t add_range(struct merge *merge, uint32_t parent,
                          const struct cct_attribute *attribute)
{
    struct run_range range = {text_at(merge, (cct_string)(attribute->value >> 32U)),
                              text_at(merge, (cct_string)attribute->value), parent,
                              .kind = attribute->kind};
    return run_add_range(merge->run, range);
}

static bool add_attributes(struct merge *merge, uint32_t index)
{
    const struct cct_attribute *attribute = &merge->profile->attributes[index];
    struct decoded_attributes decoded = merge->attributes.at[attribute->rest];
    switch (attribute->kind) {
    case CCT_PUSHED_RANGE:
    case CCT_STARTED_RANGE:
    case CCT_RANGE_MARK:
        if (decoded.depth++ < MAX_RANGE_DEPTH)
            decoded.ranges = add_range(merge, decoded.ranges, attribute);
        break;
    case CCT_GRAPH_NODE_ORIGIN:
        decoded.graph_node = attribute->value;
        break;
    case CCT_DEVICE:
    case CCT_OPENCL_DEVICE:
        decoded.api = attribute->kind == CCT_DEVICE ? CCT_CUDA : CCT_OPENCL;
        decoded.device = (uint32_t)attribute->value + 1;
        break;
    case CCT_MEMORY:
        decoded.memory = (uint32_t)attribute->value;
        break;
    case CCT_SOURCE:
        decoded.source = attribute->value;
        break;
    case CCT_TARGET:
        decoded.target = attribute->value;
        break;
    case CCT_PRECEDING:
        decoded.preceding = attribute->value;
        break;
    default:
        break;
    }
    return table_add(&merge->attributes.table, &decoded);
}

static bool add_operation(struct merge *merge, uint32_t index)
{
    const struct cct_operation *stored = &merge->profile->operations[index];
    struct run_leaf leaf = {
        .placeholder = text_at(merge, stored->placeholder),
        .api = text_at(merge, stored->api),
        .error = text_at(merge, stored->error),
    };
    merge_name_leaf(merge, &leaf, stored->kernel);
    return table_add(&merge->operations.table, &leaf);
}

static void merge_cuda_functions(struct run *run, const char *list)
{
    /* Every rank has the same list. */
    list = pool_raw(&run->strings, list);
    char *copy = list == run->merged_cuda_api ? NULL : strdup(list);
    run->merged_cuda_api = list;
    char *rest = copy;
    for (const char *name; (name = strsep(&rest, " "));) {
        if (name[0])
            table_add(&run->cuda_functions.table,
                      &(struct run_text){pool_text(&run->strings, name)});
    }
    free(copy);
}

static bool extend(struct merge *merge, const struct table *list, enum cct_table table,
                   bool (*add)(struct merge *merge, uint32_t index))
{
    bool added = list->count > 0;
    while (added && list->count < merge->profile->counts[table])
        added = add(merge, list->count);
    return added;
}

bool merge_catch_up(struct merge *merge, struct cct_error *error)
{
    if (merge->properties < merge->profile->counts[CCT_PROPERTIES])
        merge_cuda_functions(merge->run, cct_profile_property(merge->profile, CUDA_API_PROPERTY));
    for (; merge->properties < merge->profile->counts[CCT_PROPERTIES]; merge->properties++)
        merge_python_property(merge, merge->properties);
    merge_find_counters(merge);
    if (extend(merge, &merge->modules.table, CCT_MODULES, add_module) &&
        extend(merge, &merge->locations.table, CCT_LOCATIONS, merge_location) &&
        extend(merge, &merge->metrics.table, CCT_METRICS, add_metric) &&
        extend(merge, &merge->contexts.table, CCT_FRAMES, add_handle) &&
        extend(merge, &merge->attributes.table, CCT_ATTRIBUTES, add_attributes) &&
        extend(merge, &merge->operations.table, CCT_OPERATIONS, add_operation))
        return true;
    if (merge->run->modules.count > CCT_MODULE_LIMIT)
        return cct_fail(error, "the run has more than %d modules", CCT_MODULE_LIMIT - 1);
    return cct_fail(error, "out of memory");
}

cct_frame merge_frame(const struct merge *merge, cct_frame frame)
{
    uint32_t module = cct_frame_module(frame);
    if (cct_frame_kind(frame) == CCT_FRAME_PYTHON)
        return cct_make_frame(module, merge->locations.at[cct_frame_offset(frame)]);
    return cct_frame_has_module(frame) ? cct_make_frame(merge->modules.at[module], frame)
                                       : cct_without_creator(frame);
}

bool merge_selects(const struct merge *merge, const struct cct_row *row)
{
    const char *threads = merge->run->options.threads;
    return !threads || selection_has(threads, merge->profile->links[row->context].thread);
}

uint32_t merge_context(struct merge *merge, cct_handle handle)
{
    if (handle == 0 || merge->contexts.at[handle])
        return merge->contexts.at[handle];
    struct run_context context = {merge_frame(merge, merge->profile->frames[handle]),
                                  merge_context(merge, merge->profile->links[handle].parent)};
    bool is_root = cct_frame_kind(context.frame) == CCT_FRAME_THREAD;
    merge->contexts.at[handle] = is_root ? context.parent : place_context(merge, context);
    return merge->contexts.at[handle];
}

/* The context reached from `top` by the frames of `path`. */
static uint32_t graft(const struct merge *merge, uint32_t top, uint32_t path)
{
    if (path == 0 || path == NO_CONTEXT)
        return path ? path : top;
    struct run_context context = merge->run->contexts.at[path];
    context.parent = graft(merge, top, context.parent);
    return place_context(merge, context);
}

static uint32_t site_leaf(struct merge *merge, uint64_t site)
{
    if (!site || !merge->run->options.with_sites)
        return 0;
    struct run_leaf leaf = merge->operations.at[site >> 32U];
    leaf.context = merge_context(merge, (cct_handle)site);
    leaf.is_site = true;
    return place_in(merge, &merge->run->leaves.table, &leaf);
}

uint32_t merge_leaf(struct merge *merge, const struct cct_row *row)
{
    struct run *run = merge->run;
    const struct decoded_attributes *decoded = &merge->attributes.at[row->attributes];
    struct run_leaf leaf = merge->operations.at[row->operation];
    leaf.context = merge_context(merge, row->context);
    leaf.ranges = decoded->ranges;
    leaf.memory = decoded->memory;
    leaf.source = site_leaf(merge, decoded->source);
    leaf.target = site_leaf(merge, decoded->target);
    leaf.preceding = site_leaf(merge, decoded->preceding);
    const struct cct_link *links = merge->profile->links;
    leaf.follows_other_thread = leaf.preceding && links[(cct_handle)decoded->preceding].thread !=
                                                      links[row->context].thread;
    if (decoded->graph_node) {
        uint32_t origin = merge_context(merge, (cct_handle)decoded->graph_node);
        struct run_context marker = {cct_make_frame(CCT_MARKER_GRAPH_NODE, 0), leaf.context};
        leaf.context = graft(merge, place_context(merge, marker), origin);
        leaf.api = text_at(merge, (cct_string)(decoded->graph_node >> 32U));
    }
    return place_in(merge, &run->leaves.table, &leaf);
}

void merge_paths(struct merge *merge)
{
    for (; merge->handles < merge->profile->counts[CCT_FRAMES]; merge->handles++)
        merge_context(merge, merge->handles);
    for (; merge->rows < merge->profile->counts[CCT_ROWS]; merge->rows++)
        merge_leaf(merge, &merge->profile->rows[merge->rows]);
}
