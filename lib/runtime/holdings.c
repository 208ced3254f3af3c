/* An allocation's first row has its level and peak; a second has what does not fit there. */
#include "lib/runtime/holdings.h"

static struct cct_span device_gauge(struct process *process, uint32_t device)
{
    struct cct_writer *writer = &process->writer;
    if (!process->device_gauges[device].records) {
        struct cct_gauge gauge = {.name = writer->gauges[CCT_DEVICE_MEMORY]->name,
                                  .attributes =
                                      cct_writer_attribute(writer, 0, CCT_DEVICE, device)};
        if (gauge.attributes)
            process->device_gauges[device] = cct_writer_append(writer, CCT_GAUGES, &gauge);
    }
    return process->device_gauges[device];
}

static struct cct_row *add_second_row(struct cct_writer *writer, const struct cct_row *first,
                                      uint32_t gauge)
{
    struct cct_layout layout = {
        .metrics = {[CCT_SLOT_COUNT] = CCT_M_REALLOCS,
                    [CCT_SLOT_PEAK_SHARE] = gauge ? CCT_M_DEVICE_PEAK_BYTES : 0},
        .gauge = gauge};
    struct cct_row row = {first->context, first->operation, first->attributes,
                          cct_writer_intern(writer, CCT_LAYOUTS, &layout), .slots = {0}};
    return row.layout ? cct_writer_append(writer, CCT_ROWS, &row).records : NULL;
}

void holding_change(struct process *process, struct tally *owner, int64_t change)
{
    struct cct_writer *writer = &process->writer;
    if (change == 0 || tally_is_paused(owner))
        return;
    cct_row_hold(owner->row, writer->gauges[cct_kinds[owner->kind].layout.gauge], change);
    if (owner->kind == CCT_SUBALLOC)
        return;

    /* A device runs out of memory at its own peak, which need not be the process's. */
    uint32_t device = owner->qualifiers.device - 1;
    struct cct_span gauge = owner->kind == CCT_ALLOC && device < MAX_DEVICES
                                ? device_gauge(process, device)
                                : (struct cct_span){0};
    bool replaces = change > 0 && owner->released > 0;
    if (!owner->second_row && change > 0 && (replaces || gauge.records))
        owner->second_row = add_second_row(writer, owner->row, gauge.first);
    if (owner->second_row && gauge.records)
        cct_row_hold(owner->second_row, gauge.records, change);
    if (owner->second_row && replaces)
        cct_add_unshared(&owner->second_row->slots[CCT_SLOT_COUNT], 1);
    owner->released += change < 0;
    owner->released -= replaces;
}
