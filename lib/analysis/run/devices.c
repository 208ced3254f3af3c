/* Numbers depend only on who used a device, and so not on the order in which files are read. */
#include "lib/analysis/run/devices.h"

#include "lib/analysis/util/order.h"

#include <stdlib.h>
#include <string.h>

/* Processes without a rank come last. */
static int compare_users(const struct device_user *a, const struct device_user *b)
{
    int order = COMPARE((uint32_t)a->rank, (uint32_t)b->rank);
    order = order ? order : strcmp(a->host, b->host);
    return order ? order : COMPARE(a->ordinal, b->ordinal);
}

uint32_t devices_add(struct run *run, const struct run_device *device)
{
    uint32_t index = table_add(&run->devices.table, device);
    struct run_device *known = &run->devices.at[index];
    if (index == 0)
        return 0;
    known->has_other_ordinals |= device->first.ordinal != known->first.ordinal;
    if (compare_users(&device->first, &known->first) < 0)
        known->first = device->first;
    known->processes++;
    return index;
}

static int compare_ordinals(const void *left, const void *right, void *data)
{
    const struct run_device *devices = data;
    return COMPARE(devices[*(const uint32_t *)left].first.ordinal,
                   devices[*(const uint32_t *)right].first.ordinal);
}

static int compare_first_users(const void *left, const void *right, void *data)
{
    const struct run_device *a = (struct run_device *)data + *(const uint32_t *)left;
    const struct run_device *b = (struct run_device *)data + *(const uint32_t *)right;
    int order = compare_users(&a->first, &b->first);
    return order ? order : strcmp(a->key, b->key);
}

/* The program's own numbers stay, unless one device has two of them or two devices have one. */
static void number_listed(struct run *run, uint32_t *list, uint32_t count)
{
    struct run_device *devices = run->devices.at;
    qsort_r(list, count, sizeof *list, compare_ordinals, devices);
    bool agree = true;
    for (uint32_t i = 0; i < count; i++)
        agree &= !devices[list[i]].has_other_ordinals &&
                 (i == 0 || compare_ordinals(&list[i - 1], &list[i], devices) != 0);
    if (!agree)
        qsort_r(list, count, sizeof *list, compare_first_users, devices);
    uint32_t first = run->spare_device_number;
    for (uint32_t i = 0; i < count; i++) {
        devices[list[i]].number = first + (agree ? devices[list[i]].first.ordinal : i);
        run->spare_device_number = devices[list[i]].number + 1;
    }
}

/* An older profile names OpenCL's devices only for its timeline, and has no values for them. */
static bool is_listed(const struct run_device *device)
{
    return device->api == CCT_CUDA || device->values[CCT_M_OPERATIONS] ||
           device->values[CCT_M_COMPILES];
}

static void number_all_of(struct run *run, enum cct_device_api api)
{
    uint32_t *list = calloc(run->devices.count, sizeof *list);
    uint32_t count = 0;
    run->devices.table.failed |= !list;
    if (!list)
        return;
    for (uint32_t i = 1; i < run->devices.count; i++) {
        if (run->devices.at[i].api == api)
            list[count++] = i;
    }
    number_listed(run, list, count);
    for (uint32_t i = 0; i < count; i++) {
        if (is_listed(&run->devices.at[list[i]]))
            table_add(&run->listed_devices.table, &list[i]);
    }
    free(list);
}

void devices_number(struct run *run)
{
    number_all_of(run, CCT_CUDA);
    number_all_of(run, CCT_OPENCL);
}

int64_t *devices_values(const struct run *run, uint32_t metric)
{
    int64_t *values = run_empty_values(run, metric, run->listed_devices.count);
    for (uint32_t i = 1; values && metric < CCT_METRIC_COUNT && i <= device_count(run); i++)
        values[i] = device_at(run, i)->values[metric];
    return values;
}

uint32_t *devices_by_work(const struct run *run)
{
    int64_t *ns = devices_values(run, CCT_M_DEVICE_NS);
    int64_t *operations = devices_values(run, CCT_M_OPERATIONS);
    uint32_t *order =
        ns && operations ? order_by_values(run->listed_devices.count, ns, operations) : NULL;
    free(ns);
    free(operations);
    return order;
}

/* Each belongs to one process, whose id is in its key. */
static bool is_anonymous(const struct run_device *device)
{
    return device->api == CCT_OPENCL && !device->uuid[0];
}

static bool are_of_one_process(const struct run_device *a, const struct run_device *b)
{
    return strncmp(a->key, b->key, strcspn(a->key, ":") + 1) == 0;
}

/* An OpenCL device's UUID may be only its place on the bus, which other hosts have too. */
const char *device_key(struct run *run, const struct run_device *device, uint32_t pid)
{
    struct string_pool *strings = &run->strings;
    const struct device_user *user = &device->first;
    if (device->api == CCT_CUDA && device->uuid[0])
        return device->uuid;
    if (device->api == CCT_CUDA)
        return pool_format(strings, "CUDA %u %s", user->ordinal, device->name);
    if (device->uuid[0])
        return pool_format(strings, "OpenCL %s %s %s", device->uuid, user->host, device->name);
    return pool_format(strings, "OpenCL %u: %u %s %s", pid, user->ordinal, user->host,
                       device->name);
}

struct namesake {
    const char *host;
    const char *name;
    uint32_t place;
};

bool devices_may_be_shared(struct run *run)
{
    TABLE_OF(struct namesake) seen;
    bool found = false;
    bool ready = TABLE_INIT(seen, name);
    for (uint32_t place = 1; ready && !found && place <= device_count(run); place++) {
        const struct run_device *device = device_at(run, place);
        struct namesake own = {device->first.host, device->name, place};
        uint32_t index = is_anonymous(device) ? table_add(&seen.table, &own) : 0;
        found = index && !are_of_one_process(device, device_at(run, seen.at[index].place));
    }
    run->devices.table.failed |= !ready || seen.table.failed;
    table_free(&seen.table);
    return found;
}

const char *device_description(struct run *run, const struct run_device *device)
{
    /* Without a UUID, it stands for whatever each process had under that number. */
    if (device->api == CCT_CUDA && !device->uuid[0] && run->processes > 1)
        return pool_format(&run->strings, "%s%sdevice %u of %u process%s", device->name,
                           device->name[0] ? ", " : "", device->first.ordinal, device->processes,
                           device->processes == 1 ? "" : "es");
    if (run->processes == 1 || !device->first.host[0])
        return device->name;
    if (is_anonymous(device) && device->first.rank >= 0)
        return pool_format(&run->strings, "%s on %s, rank %d", device->name, device->first.host,
                           device->first.rank);
    return pool_format(&run->strings, "%s on %s", device->name, device->first.host);
}

const char *device_identity(struct run *run, const struct run_device *device)
{
    const char *description = device_description(run, device);
    if (!description[0] && !device->uuid[0])
        return description;
    return pool_format(&run->strings, "%s%s%s%s", description, description[0] ? ", " : "",
                       device->uuid[0] ? "UUID " : "no UUID", device->uuid);
}
