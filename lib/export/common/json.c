/* The same keys everywhere, so that a script can join the lists by them. */
#include "lib/export/common/json.h"

json_t *json_with_device(json_t *object, const struct run *run, uint32_t device)
{
    const struct run_device *known = &run->devices.at[device];
    if (!device || json_object_update_new(
                       object, json_pack("{sI ss* ss*}", "device", (json_int_t)known->number,
                                         "uuid", known->uuid[0] ? known->uuid : NULL, "device_name",
                                         known->name[0] ? known->name : NULL)) == 0)
        return object;
    json_decref(object);
    return NULL;
}
