/* One check for each table of the format. */
#include "cct/read/validate.h"

#include "cct/format/device.h"

#include <string.h>

static bool has(const struct cct_profile *profile, enum cct_table table, uint32_t index)
{
    return index < profile->counts[table];
}

static bool has_string(const struct cct_profile *profile, cct_string string)
{
    return has(profile, CCT_STRINGS, string);
}

static bool valid_property(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_property *property = &profile->properties[index];
    return has_string(profile, property->key) && has_string(profile, property->value);
}

static bool valid_metric(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_metric *metric = &profile->metrics[index];
    return has_string(profile, metric->name) && profile->strings[metric->name] &&
           has_string(profile, metric->description) && metric->unit <= CCT_UNIT_NANOSECONDS &&
           metric->combine <= CCT_PEAK_SHARE;
}

static bool valid_module(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_module *module = &profile->modules[index];
    return has_string(profile, module->path) && has_string(profile, module->build_id);
}

static bool has_frame(const struct cct_profile *profile, cct_frame frame)
{
    if (cct_frame_kind(frame) == CCT_FRAME_PYTHON)
        return cct_frame_offset(frame) && cct_frame_offset(frame) < profile->counts[CCT_LOCATIONS];
    return !cct_frame_has_module(frame) || has(profile, CCT_MODULES, cct_frame_module(frame));
}

static bool valid_frame(const struct cct_profile *profile, uint32_t index)
{
    cct_frame frame = profile->frames[index];
    return has_frame(profile, frame) &&
           (cct_frame_kind(frame) != CCT_FRAME_HANDOVER || cct_handover_creator(frame) < index);
}

static bool valid_location(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_location *location = &profile->locations[index];
    return has_string(profile, location->function) && has_string(profile, location->file);
}

static uint64_t end_of_trace(const struct cct_profile *profile, uint32_t index)
{
    return index ? (uint64_t)profile->traces[index].first + profile->traces[index].slots : 1;
}

static bool valid_trace(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_trace *trace = &profile->traces[index];
    return trace->first == end_of_trace(profile, index - 1) && trace->caller < trace->first &&
           trace->slots > 0 && end_of_trace(profile, index) <= profile->counts[CCT_FRAMES] &&
           trace->key == cct_trace_key(profile->frames + trace->first, trace->slots);
}

static bool valid_operation(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_operation *operation = &profile->operations[index];
    return has_string(profile, operation->placeholder) && has_string(profile, operation->api) &&
           has_string(profile, operation->kernel) && has_string(profile, operation->error);
}

static bool valid_attribute(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_attribute *attribute = &profile->attributes[index];
    uint32_t upper = (uint32_t)(attribute->value >> 32U);
    uint32_t lower = (uint32_t)attribute->value;
    if (attribute->rest >= index)
        return false;
    if (attribute->kind == CCT_GRAPH_NODE_ORIGIN)
        return has_string(profile, upper) && has(profile, CCT_FRAMES, lower);
    if (attribute->kind == CCT_SOURCE || attribute->kind == CCT_TARGET ||
        attribute->kind == CCT_PRECEDING)
        return has(profile, CCT_OPERATIONS, upper) && has(profile, CCT_FRAMES, lower);
    bool is_range = attribute->kind >= CCT_PUSHED_RANGE && attribute->kind <= CCT_RANGE_MARK;
    return !is_range || (has_string(profile, upper) && has_string(profile, lower));
}

static bool valid_gauge(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_gauge *gauge = &profile->gauges[index];
    return has_string(profile, gauge->name) && has(profile, CCT_ATTRIBUTES, gauge->attributes);
}

static bool valid_layout(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_layout *layout = &profile->layouts[index];
    for (int slot = 0; slot < CCT_ROW_SLOTS; slot++) {
        if (!has(profile, CCT_METRICS, layout->metrics[slot]))
            return false;
        bool has_neighbours = slot > 0 && slot < CCT_ROW_SLOTS - 1;
        if (profile->metrics[layout->metrics[slot]].combine == CCT_PEAK_SHARE && !has_neighbours)
            return false;
    }
    return has(profile, CCT_GAUGES, layout->gauge);
}

static bool valid_row(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_row *row = &profile->rows[index];
    return row->context != 0 && has(profile, CCT_FRAMES, row->context) &&
           has(profile, CCT_OPERATIONS, row->operation) &&
           has(profile, CCT_ATTRIBUTES, row->attributes) && has(profile, CCT_LAYOUTS, row->layout);
}

static bool valid_function(const struct cct_profile *profile, uint32_t index)
{
    return has_string(profile, profile->functions[index].name);
}

static bool valid_configuration(const struct cct_profile *profile, uint32_t index)
{
    return has_string(profile, profile->configurations[index].key.kernel);
}

static bool valid_symbol(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_symbol *symbol = &profile->symbols[index];
    return has_frame(profile, symbol->frame) && symbol->function &&
           has_string(profile, symbol->function) && has_string(profile, symbol->file);
}

static bool valid_call(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_call *call = &profile->calls[index];
    return has_frame(profile, call->caller) && has_frame(profile, call->callee) &&
           has_frame(profile, call->jump) && has_string(profile, call->api) &&
           has_string(profile, call->function) && has_string(profile, call->module);
}

static bool valid_annotation(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_annotation *record = &profile->annotations[index];
    return has_string(profile, record->text) && has_string(profile, record->signature) &&
           has_string(profile, record->file) && record->linkage <= CCT_LOCAL;
}

static bool valid_member(const struct cct_profile *profile, uint32_t index)
{
    uint64_t offset = profile->members[index].offset;
    return offset > 0 && offset % CCT_CHUNK_ALIGNMENT == 0 && offset < profile->header.size;
}

static bool valid_utilisation(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_utilisation *record = &profile->utilisation[index];
    return record->api <= CCT_OPENCL && record->ordinal < CCT_MAX_DEVICES &&
           record->bucket_ns > 0 && record->bucket_ns <= INT64_MAX / CCT_BUCKETS;
}

static bool valid_durations(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_durations *record = &profile->durations[index];
    return has_string(profile, record->kernel) && record->octave < CCT_OCTAVES;
}

static bool valid_creation(const struct cct_profile *profile, uint32_t index)
{
    const struct cct_creation *creation = &profile->creations[index];
    return has(profile, CCT_FRAMES, creation->context) &&
           has(profile, CCT_FRAMES, creation->creator);
}

static const struct {
    const char *name;
    bool (*valid)(const struct cct_profile *profile, uint32_t index);
} checks[CCT_TABLE_COUNT] = {
    [CCT_STRINGS] = {"string", NULL},
    [CCT_PROPERTIES] = {"property", valid_property},
    [CCT_METRICS] = {"metric", valid_metric},
    [CCT_MODULES] = {"module", valid_module},
    [CCT_FRAMES] = {"frame", valid_frame},
    [CCT_TRACES] = {"trace", valid_trace},
    [CCT_OPERATIONS] = {"operation", valid_operation},
    [CCT_ATTRIBUTES] = {"attribute", valid_attribute},
    [CCT_GAUGES] = {"gauge", valid_gauge},
    [CCT_LAYOUTS] = {"layout", valid_layout},
    [CCT_ROWS] = {"row", valid_row},
    [CCT_FUNCTIONS] = {"function", valid_function},
    [CCT_CONFIGURATIONS] = {"configuration", valid_configuration},
    [CCT_SYMBOLS] = {"symbol", valid_symbol},
    [CCT_CALLS] = {"call", valid_call},
    [CCT_MEMBERS] = {"member", valid_member},
    [CCT_LOCATIONS] = {"location", valid_location},
    [CCT_WALL_TIMES] = {"wall time", NULL},
    [CCT_UTILISATION] = {"utilisation record", valid_utilisation},
    [CCT_DURATIONS] = {"histogram", valid_durations},
    [CCT_ANNOTATIONS] = {"annotation", valid_annotation},
    [CCT_CREATIONS] = {"creation", valid_creation},
};

bool cct_validate(struct cct_profile *profile, const uint32_t known[CCT_TABLE_COUNT],
                  struct cct_error *error)
{
    static const unsigned char zero_record[CCT_LARGEST_RECORD];
    if (profile->mapping.has_members != (profile->counts[CCT_MEMBERS] > 1))
        return cct_fail(error, "damaged: it is a merged profile, and its members cannot be found");
    for (enum cct_table table = 0; table < CCT_TABLE_COUNT; table++) {
        if (table == CCT_INTERVALS)
            continue;
        if (memcmp(profile->tables[table], zero_record, cct_record_size(table)) != 0)
            return cct_fail(error, "damaged: %s 0 is not empty", checks[table].name);
        for (uint32_t index = known[table] ? known[table] : 1;
             checks[table].valid && index < profile->counts[table]; index++) {
            if (!checks[table].valid(profile, index))
                return cct_fail(error, "damaged: %s %u is invalid", checks[table].name, index);
        }
        if (table == CCT_TRACES)
            profile->counts[CCT_FRAMES] =
                (uint32_t)end_of_trace(profile, profile->counts[CCT_TRACES] - 1);
    }
    return true;
}
