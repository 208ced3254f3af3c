/* Ranges, devices, and the paths that made a graph's nodes. */
#include "lib/analysis/merge_attributes.h"

enum {
    /* Above what a writer stores. Only a damaged file has more, which are left out. */
    MAX_RANGE_DEPTH = 4096
};

static uint32_t add_range(struct merge *merge, uint32_t parent,
                          const struct cct_attribute *attribute)
{
    struct run_range range = {text_at(merge, (cct_string)(attribute->value >> 32U)),
                              text_at(merge, (cct_string)attribute->value), parent, attribute->kind,
                              NULL};
    range.label = names_format(&merge->run->names, "[%s%s%s]", range.domain,
                               range.domain[0] ? ":" : "", range.name);
    return table_add(&merge->run->ranges.table, &range);
}

void merge_attributes(struct merge *merge)
{
    for (uint32_t i = 1; i < merge->profile->counts[CCT_ATTRIBUTES]; i++) {
        const struct cct_attribute *attribute = &merge->profile->attributes[i];
        struct facet *facet = &merge->facets[i];
        *facet = merge->facets[attribute->rest];
        switch (attribute->kind) {
        case CCT_PUSHED_RANGE:
        case CCT_STARTED_RANGE:
        case CCT_RANGE_MARK:
            if (facet->depth++ < MAX_RANGE_DEPTH)
                facet->ranges = add_range(merge, facet->ranges, attribute);
            break;
        case CCT_GRAPH_NODE_ORIGIN:
            facet->graph_node = attribute->value;
            break;
        case CCT_DEVICE:
            facet->device = (uint32_t)attribute->value + 1;
            break;
        case CCT_TRAITS:
            facet->traits = (uint32_t)attribute->value;
            break;
        case CCT_MEMORY:
            facet->memory = (uint32_t)attribute->value;
            break;
        default:
            break;
        }
    }
}

/* The context reached from `top` by the frames of `path`. */
static uint32_t graft(struct run *run, uint32_t top, uint32_t path)
{
    if (path == 0)
        return top;
    struct run_context context = run->contexts.at[path];
    context.parent = graft(run, top, context.parent);
    return table_add(&run->contexts.table, &context);
}

uint32_t merge_leaf(struct merge *merge, const struct cct_row *row)
{
    struct run *run = merge->run;
    const struct facet *facet = &merge->facets[row->attributes];
    struct run_leaf leaf = merge->operations[row->operation];
    leaf.context = merge->contexts[row->context];
    leaf.ranges = facet->ranges;
    leaf.device = facet->device;
    leaf.memory = facet->memory;
    if (facet->graph_node) {
        struct run_context marker = {cct_make_frame(CCT_MARK_GRAPH_NODE, 0), leaf.context};
        leaf.context = graft(run, table_add(&run->contexts.table, &marker),
                             merge->contexts[(cct_handle)facet->graph_node]);
        leaf.api = text_at(merge, (cct_string)(facet->graph_node >> 32U));
    }
    if (leaf.device)
        table_add(&run->devices.table, &(struct run_device){.device = leaf.device});
    return table_add(&run->leaves.table, &leaf);
}

void merge_device_peaks(struct merge *merge)
{
    struct run *run = merge->run;
    for (uint32_t i = 1; i < merge->profile->counts[CCT_GAUGES]; i++) {
        const struct cct_gauge *gauge = &merge->profile->gauges[i];
        struct run_device device = {.device = merge->facets[gauge->attributes].device};
        uint32_t index = table_find(&run->devices.table, &device);
        if (index)
            combine_into(&run->devices.at[index].peak_bytes, CCT_SUM, gauge->peak);
    }
}
