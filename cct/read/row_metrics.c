/* The one place that says how derived metrics follow from flags and traits. */
#include "cct/read/row_metrics.h"

#include <stddef.h>

static void add_slot(struct cct_row_metrics *metrics, uint32_t metric, struct cct_row_metric slot)
{
    slot.metric = metric;
    if (metric && metrics->count < CCT_MAX_ROW_METRICS)
        metrics->at[metrics->count++] = slot;
}

static void add_derived(struct cct_row_metrics *metrics, const struct cct_profile *profile,
                        struct cct_row_metric slot)
{
    const uint32_t *builtins = profile->builtins;
    uint32_t traits = metrics->traits;
    uint32_t flags = profile->metrics[slot.metric].flags;
    if (flags & CCT_COUNTS_OPERATIONS)
        add_slot(metrics, builtins[CCT_M_OPERATIONS], slot);
    if (flags & CCT_IS_DEVICE_TIME)
        add_slot(metrics, builtins[CCT_M_DEVICE_NS], slot);
    if ((traits & CCT_PAGEABLE) && slot.metric == builtins[CCT_M_COPIES])
        add_slot(metrics, builtins[CCT_M_PAGEABLE_COPIES], slot);
    if ((traits & CCT_PAGEABLE) && slot.metric == builtins[CCT_M_COPY_BYTES])
        add_slot(metrics, builtins[CCT_M_PAGEABLE_BYTES], slot);
    if ((traits & CCT_CHAINED) && slot.metric == builtins[CCT_M_LAUNCHES])
        add_slot(metrics, builtins[CCT_M_CHAINED_LAUNCHES], slot);
    if (slot.metric == builtins[traits & CCT_BLOCKING ? CCT_M_API_NS : CCT_M_SYNC_NS])
        add_slot(metrics, builtins[CCT_M_BLOCKED_NS], slot);
}

static const struct cct_gauge *gauge_of(const struct cct_profile *profile, uint32_t index,
                                        bool is_live)
{
    if (!index)
        return NULL;
    return is_live ? cct_mapping_record(&profile->mapping, CCT_GAUGES, index)
                   : &profile->gauges[index];
}

void cct_row_metrics(struct cct_row_metrics *metrics, const struct cct_profile *profile,
                     const struct cct_row *row, bool is_live)
{
    const struct cct_layout *layout = &profile->layouts[row->layout];
    metrics->layout = row->layout;
    metrics->traits = profile->traits[row->attributes];
    metrics->gauge = gauge_of(profile, layout->gauge, is_live);
    metrics->count = 0;
    for (int i = 0; i < CCT_ROW_SLOTS; i++) {
        uint32_t id = layout->metrics[i];
        struct cct_row_metric slot = {id, (uint8_t)i, (uint8_t)profile->metrics[id].combine};
        if (!id)
            continue;
        add_slot(metrics, id, slot);
        add_derived(metrics, profile, slot);
    }
}

/* A row that has not changed since the gauge's latest peak still holds its share of that. */
static int64_t value_in(const struct cct_row *row, struct cct_row_metric at,
                        const struct cct_gauge *gauge)
{
    bool is_unchanged =
        at.combine == CCT_PEAK_SHARE && row->slots[at.slot + 1] < (gauge ? gauge->epoch : 0);
    return row->slots[is_unchanged ? at.slot - 1 : at.slot];
}

void cct_row_combine(const struct cct_row_metrics *metrics, const struct cct_row *row,
                     uint32_t metric, enum cct_combine combine, int64_t *total)
{
    for (int i = 0; i < metrics->count; i++) {
        if (metrics->at[i].metric == metric)
            combine_into(total, combine, value_in(row, metrics->at[i], metrics->gauge));
    }
}

int cct_row_values(const struct cct_profile *profile, const struct cct_row *row,
                   struct cct_row_metrics *last, struct cct_value values[CCT_MAX_ROW_METRICS])
{
    if (last->layout != row->layout || last->traits != profile->traits[row->attributes])
        cct_row_metrics(last, profile, row, false);
    int count = 0;
    for (int i = 0; i < last->count; i++) {
        int64_t value = value_in(row, last->at[i], last->gauge);
        if (value != cct_empty_value(last->at[i].combine))
            values[count++] = (struct cct_value){last->at[i].metric, value};
    }
    return count;
}

void cct_timing_add(struct cct_timing *timing, const struct cct_profile *profile,
                    const struct cct_row *row)
{
    uint32_t counted = profile->layouts[row->layout].metrics[CCT_SLOT_COUNT];
    if (cct_row_is_timeless(profile, row))
        timing->has_timeless = true;
    else if (profile->metrics[counted].flags & CCT_AWAITS_TIME)
        timing->has_timed = true;
}
