/* An allocation's first row has its level and peak; a second has what does not fit there. */
#include "lib/runtime/memory/live_bytes.h"

#include "cct/format/device.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"

struct gauges {
    struct cct_span of_device[CCT_OPENCL + 1][CCT_MAX_DEVICES];
};

PROCESS_LOCAL(struct gauges, gauges)

/* A device runs out of memory at its own peak, which need not be the process's. */
static bool has_device_gauge(const struct row_ref *owner)
{
    return owner->kind == CCT_ALLOC && owner->attributes.device - 1 < CCT_MAX_DEVICES;
}

static struct cct_span device_gauge(const struct row_ref *owner)
{
    struct cct_writer *writer = process_writer();
    uint32_t device = owner->attributes.device - 1;
    struct cct_span *known = &gauges()->of_device[owner->device_api][device];
    if (!known->records) {
        struct cct_gauge gauge = {.name = writer->gauges[CCT_DEVICE_MEMORY]->name,
                                  .attributes = cct_writer_attribute(
                                      writer, 0, cct_device_attribute(owner->device_api), device)};
        if (gauge.attributes)
            *known = cct_writer_append(writer, CCT_GAUGES, &gauge);
    }
    return *known;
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

/* It completes a row that is there already, so it may come from the reserve. */
static void give_second_row(struct row_ref *owner, bool has_device)
{
    cct_store_use_reserve(true);
    uint32_t gauge = has_device ? device_gauge(owner).first : 0;
    if (gauge || !has_device)
        owner->second_row = add_second_row(process_writer(), owner->stored, gauge);
    cct_store_use_reserve(false);
    if (!owner->second_row) {
        process_lose_detail();
    }
}

static void hold(struct row_ref *owner, int64_t change, bool replaces)
{
    struct cct_writer *writer = process_writer();
    if (change == 0)
        return;
    cct_row_hold(owner->stored, writer->gauges[cct_kinds[owner->kind].layout.gauge], change);
    if (owner->kind == CCT_SUBALLOC)
        return;

    bool has_device = has_device_gauge(owner);
    int64_t device_change = change;
    if (!owner->second_row && change > 0 && (replaces || has_device)) {
        give_second_row(owner, has_device);
        /* Earlier attempts may have failed. */
        device_change = owner->stored->slots[CCT_SLOT_LEVEL];
    }
    if (owner->second_row && has_device)
        cct_row_hold(owner->second_row, device_gauge(owner).records, device_change);
    if (owner->second_row && replaces)
        cct_add_unshared(&owner->second_row->slots[CCT_SLOT_COUNT], 1);
    owner->released += change < 0;
    owner->released -= replaces;
}

void live_bytes_change(struct row_ref *owner, int64_t change)
{
    hold(owner, change, change > 0 && owner->released > 0);
}

void live_bytes_adopt(struct row_ref *owner, int64_t bytes)
{
    hold(owner, bytes, false);
}

/* At its peak, a gauge's shares may as well be those of this moment. */
static void renew_peak(struct cct_gauge *gauge)
{
    if (gauge && gauge->level == gauge->peak)
        cct_add_unshared(&gauge->epoch, 1);
}

void live_bytes_move(struct row_ref *from, struct row_ref *to, int64_t bytes)
{
    uint64_t released = from->released;
    hold(from, -bytes, false);
    from->released = released;
    live_bytes_change(to, bytes);
    renew_peak(process_writer()->gauges[cct_kinds[to->kind].layout.gauge]);
    if (has_device_gauge(to))
        renew_peak(device_gauge(to).records);
}
