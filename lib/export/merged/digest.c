/* It is the same profile without paths: rows that differ only in those are combined. */
#include "lib/export/merged/digest.h"

#include "lib/analysis/merge/merge.h"
#include "lib/analysis/symbols/profile_draft.h"

#include <stdlib.h>
#include <string.h>

/* Operations in this context are counted as a loss, so it stays apart from the root. */
#define OVERFLOW_CONTEXT (CCT_ROOT + 1)

/* As struct cct_row, of which nobody else reads these. */
struct plain_row {
    cct_handle context;
    uint32_t operation;
    uint32_t attributes;
    uint32_t layout;
    int64_t slots[CCT_ROW_SLOTS];
};

struct digest {
    const struct cct_profile *profile;
    struct profile_draft draft;
    /* For each of the profile's sets of attributes: the digest's, with only device and traits. */
    uint32_t *attributes;
    /* For each of its operations: the digest's, with only the error. */
    uint32_t *operations;
};

static cct_string copy_string(struct digest *digest, cct_string string)
{
    return draft_string(&digest->draft, digest->profile->strings + string);
}

/* The sums have the long texts that all ranks repeat. */
static void add_texts(struct digest *digest)
{
    const struct cct_profile *profile = digest->profile;
    for (uint32_t i = 1; i < profile->counts[CCT_PROPERTIES]; i++) {
        const char *key = profile->strings + profile->properties[i].key;
        if (!is_python_property(key) && strcmp(key, CUDA_API_PROPERTY) != 0)
            draft_add_property(&digest->draft, key,
                               profile->strings + profile->properties[i].value);
    }
    for (uint32_t i = 1; i < profile->counts[CCT_METRICS]; i++) {
        struct cct_metric metric = profile->metrics[i];
        metric.name = copy_string(digest, metric.name);
        metric.description = 0;
        draft_add(&digest->draft, CCT_METRICS, &metric);
    }
}

static void add_contexts(struct profile_draft *draft)
{
    const cct_frame frames[] = {cct_make_frame(CCT_MARKER_THREAD, 0),
                                cct_make_frame(CCT_MARKER_OVERFLOW, 0)};
    draft_add(draft, CCT_FRAMES, &frames[0]);
    draft_add(draft, CCT_FRAMES, &frames[1]);
    draft_add(draft, CCT_TRACES, &(struct cct_trace){0, CCT_ROOT, cct_trace_key(frames, 2), 2});
}

static void add_operations(struct digest *digest)
{
    for (uint32_t i = 1; i < digest->profile->counts[CCT_OPERATIONS]; i++) {
        struct cct_operation kept = {.error =
                                         copy_string(digest, digest->profile->operations[i].error)};
        digest->operations[i] = kept.error ? draft_add(&digest->draft, CCT_OPERATIONS, &kept) : 0;
    }
}

static void add_attributes(struct digest *digest)
{
    const struct cct_profile *profile = digest->profile;
    for (uint32_t i = 1; i < profile->counts[CCT_ATTRIBUTES]; i++) {
        struct cct_attribute attribute = profile->attributes[i];
        attribute.rest = digest->attributes[attribute.rest];
        bool is_kept = attribute.kind == CCT_DEVICE || attribute.kind == CCT_OPENCL_DEVICE ||
                       attribute.kind == CCT_TRAITS;
        digest->attributes[i] =
            is_kept ? draft_add(&digest->draft, CCT_ATTRIBUTES, &attribute) : attribute.rest;
    }
    for (uint32_t i = 1; i < profile->counts[CCT_GAUGES]; i++) {
        const struct cct_gauge *gauge = &profile->gauges[i];
        draft_add(&digest->draft, CCT_GAUGES,
                  &(struct cct_gauge){copy_string(digest, gauge->name),
                                      digest->attributes[gauge->attributes], gauge->level,
                                      gauge->peak, gauge->epoch});
    }
}

/* A share of a peak is settled, and its row made as new as can be, so that shares can be added. */
static void add_row(struct digest *digest, const struct cct_row *row)
{
    const struct cct_profile *profile = digest->profile;
    const struct cct_layout *layout = &profile->layouts[row->layout];
    bool is_overflow = cct_frame_kind(profile->frames[row->context]) == CCT_FRAME_OVERFLOW;
    struct plain_row empty = {is_overflow ? OVERFLOW_CONTEXT : CCT_ROOT,
                              digest->operations[row->operation],
                              digest->attributes[row->attributes], .layout = row->layout};
    for (int i = 0; i < CCT_ROW_SLOTS; i++)
        empty.slots[i] = cct_empty_value(profile->metrics[layout->metrics[i]].combine);
    uint32_t index = draft_add(&digest->draft, CCT_ROWS, &empty);
    int64_t *slots = ((struct plain_row *)digest->draft.tables[CCT_ROWS].records)[index].slots;
    for (int i = CCT_ROW_SLOTS; i-- > 0;) {
        enum cct_combine combine = profile->metrics[layout->metrics[i]].combine;
        bool is_share = combine == CCT_PEAK_SHARE;
        bool is_level = is_share && row->slots[i + 1] < profile->gauges[layout->gauge].epoch;
        combine_into(&slots[i], combine, row->slots[is_level ? i - 1 : i]);
        if (is_share)
            slots[i + 1] = INT64_MAX;
    }
}

/* Adds either the rows with values or those without, and says whether it has left any. */
static bool add_rows(struct digest *digest, bool with_values)
{
    const struct cct_profile *profile = digest->profile;
    struct cct_row_metrics last = {0};
    struct cct_value values[CCT_MAX_ROW_METRICS];
    bool has_others = false;
    for (uint32_t i = 1; i < profile->counts[CCT_ROWS]; i++) {
        if ((cct_row_values(profile, &profile->rows[i], &last, values) > 0) == with_values)
            add_row(digest, &profile->rows[i]);
        else
            has_others = true;
    }
    return has_others;
}

static bool fill(struct digest *digest, struct cct_profile *result)
{
    static const enum cct_table unchanged[] = {CCT_LAYOUTS, CCT_WALL_TIMES, CCT_UTILISATION};
    const struct cct_profile *profile = digest->profile;
    struct table *tables = digest->draft.tables;
    tables[CCT_OPERATIONS].key_size = sizeof(struct cct_operation);
    tables[CCT_ATTRIBUTES].key_size = sizeof(struct cct_attribute);
    tables[CCT_ROWS].key_size = KEY_SIZE(struct plain_row, layout);
    add_texts(digest);
    add_contexts(&digest->draft);
    add_operations(digest);
    add_attributes(digest);
    /* Rows with values bring in the devices and errors, so only they may give those an order. */
    if (add_rows(digest, true))
        add_rows(digest, false);
    bool whole = draft_lend(&digest->draft, result);
    for (size_t i = 0; i < sizeof unchanged / sizeof *unchanged; i++) {
        result->tables[unchanged[i]] = profile->tables[unchanged[i]];
        result->counts[unchanged[i]] = profile->counts[unchanged[i]];
    }
    memcpy(&result->header, &profile->header, sizeof result->header);
    result->header.counts[CCT_INTERVALS] = 0;
    return whole;
}

void digest_pack(struct packer *packer, const struct cct_profile *profile)
{
    struct digest digest = {
        profile, .attributes = calloc(profile->counts[CCT_ATTRIBUTES], sizeof *digest.attributes),
        .operations = calloc(profile->counts[CCT_OPERATIONS], sizeof *digest.operations)};
    struct cct_profile result;
    packer->failed = !(draft_init(&digest.draft) && digest.attributes && digest.operations &&
                       fill(&digest, &result));
    if (!packer->failed) {
        packer_begin(packer, &result);
        packer_add_tables(packer, &result);
    }
    draft_free(&digest.draft);
    free(digest.attributes);
    free(digest.operations);
}
