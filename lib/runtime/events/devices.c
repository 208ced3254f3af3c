/* Writes a device's property. */
#include "lib/runtime/events/devices.h"

#include "lib/runtime/process/process.h"

void device_record(const struct cct_device *device)
{
    struct cct_writer *writer = process_writer();
    struct cct_device_property property = cct_device_property(device);
    if (writer && !cct_writer_property(writer, property.key, property.value))
        process_lose(CCT_LOSS_DROPPED_RECORDS, 1);
}
