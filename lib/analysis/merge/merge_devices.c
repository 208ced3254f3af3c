/* Finds the run's device for a process's own number, by the identities among its properties. */
#include "lib/analysis/merge/merge.h"

#include "lib/analysis/run/devices.h"

static struct own_device *own_device(struct merge *merge, enum cct_device_api api, uint32_t ordinal)
{
    struct own_device key = {.api = api, .ordinal = ordinal};
    uint32_t index = table_add(&merge->devices.table, &key);
    merge->run->devices.table.failed |= index == 0;
    return &merge->devices.at[index];
}

static void read_identities(struct merge *merge)
{
    const struct cct_profile *profile = merge->profile;
    struct string_pool *strings = &merge->run->strings;
    if (merge->host)
        return;
    merge->host = pool_text(strings, cct_profile_property(profile, "host"));
    for (uint32_t i = 1; i < profile->counts[CCT_PROPERTIES]; i++) {
        struct cct_device stored;
        char uuid[CCT_UUID_LENGTH + 1];
        if (!cct_device_parse(&stored, profile->strings + profile->properties[i].key,
                              profile->strings + profile->properties[i].value))
            continue;
        cct_device_uuid_text(&stored, uuid);
        struct own_device *own = own_device(merge, stored.api, stored.ordinal);
        own->uuid = pool_raw(strings, uuid);
        own->name = pool_text(strings, stored.name);
    }
}

static uint32_t place_device(const struct merge *merge, const struct own_device *own)
{
    struct run_device device = {.uuid = own->uuid ? own->uuid : "",
                                .name = own->name ? own->name : "",
                                .api = own->api,
                                .first = {merge->host, merge->profile->header.rank, own->ordinal}};
    device.key = device_key(merge->run, &device, merge->profile->header.pid);
    if (merge->only_finds)
        return table_find(&merge->run->devices.table, &device);
    for (int metric = 1; metric < CCT_METRIC_COUNT; metric++)
        device.values[metric] = cct_empty_value(cct_builtin_metrics[metric].combine);
    return devices_add(merge->run, &device);
}

uint32_t merge_device(struct merge *merge, enum cct_device_api api, uint32_t device)
{
    if (!device)
        return 0;
    struct own_device *own = &merge->devices.at[merge->last_device];
    if (merge->last_device && own->api == api && own->ordinal == device - 1)
        return own->device;
    read_identities(merge);
    own = own_device(merge, api, device - 1);
    merge->last_device = (uint32_t)(own - merge->devices.at);
    if (!own->is_placed && merge->last_device)
        own->device = place_device(merge, own);
    own->is_placed = true;
    return own->device;
}

void merge_other_devices(struct merge *merge)
{
    read_identities(merge);
    /* In a profile from before busy time, only the timeline names OpenCL's devices. */
    bool is_old = !merge->profile->builtins[CCT_M_BUSY_NS];
    for (uint32_t i = 1; is_old && i < merge->devices.count; i++) {
        if (merge->devices.at[i].api == CCT_OPENCL)
            merge_device(merge, CCT_OPENCL, merge->devices.at[i].ordinal + 1);
    }
    for (uint32_t i = 1; i < merge->profile->counts[CCT_GAUGES]; i++) {
        const struct cct_gauge *gauge = &merge->profile->gauges[i];
        const struct decoded_attributes *decoded = &merge->attributes.at[gauge->attributes];
        struct own_device key = {decoded->api, decoded->device - 1, .device = 0};
        uint32_t index = merge->devices.at[table_find(&merge->devices.table, &key)].device;
        if (index)
            combine_into(&merge->run->devices.at[index].peak_bytes, CCT_SUM, gauge->peak);
    }
}
