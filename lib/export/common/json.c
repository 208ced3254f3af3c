/* Jansson's additions take NULL, so a failure is carried along and checked once. */
#include "lib/export/common/json.h"

static json_t *unless_failed(json_t *container, int status)
{
    if (status == 0)
        return container;
    json_decref(container);
    return NULL;
}

json_t *json_with_item(json_t *list, json_t *item)
{
    return unless_failed(list, json_array_append_new(list, item));
}

json_t *json_with_member(json_t *object, const char *key, json_t *value)
{
    return unless_failed(object, json_object_set_new(object, key, value));
}

json_t *json_with_members(json_t *object, json_t *members)
{
    return unless_failed(object, json_object_update_new(object, members));
}

json_t *json_with_device(json_t *object, const struct run *run, uint32_t device)
{
    const struct run_device *known = &run->devices.at[device];
    if (!device)
        return object;
    return json_with_members(object, json_pack("{sI ss* ss*}", "device", (json_int_t)known->number,
                                               "uuid", known->uuid[0] ? known->uuid : NULL,
                                               "device_name", known->name[0] ? known->name : NULL));
}

json_t *json_of_warnings(const struct run *run)
{
    json_t *list = json_array();
    for (uint32_t i = 1; i < run->warnings.count; i++)
        list = json_with_item(list, json_string(run->warnings.at[i].text));
    return list;
}

json_t *json_of_ranges(const struct run *run, uint32_t ranges)
{
    const struct run_range *range = &run->ranges.at[ranges];
    return ranges ? json_with_item(json_of_ranges(run, range->parent), json_string(range->label))
                  : json_array();
}

bool json_print(const char *before, json_t *value, size_t flags)
{
    fputs(before, stdout);
    bool written = value && json_dumpf(value, stdout, flags) == 0;
    json_decref(value);
    return written;
}
