/* A row may get its device from a context, a pool or a record, so the row itself is the trigger. */
#include "lib/runtime/events/devices.h"

#include "lib/runtime/process/process.h"

static void (*_Atomic identifier)(void);

void devices_register(void (*identify)(void))
{
    identifier = identify;
}

void devices_identify(void)
{
    struct process *process = process_current();
    if (process && identifier && !atomic_exchange(&process->has_devices, true))
        identifier();
}

void device_record(const struct cct_device *device)
{
    struct process *process = process_current();
    struct cct_device_property property = cct_device_property(device);
    if (process && !cct_writer_property(&process->writer, property.key, property.value))
        process_lose(CCT_LOSS_DROPPED_RECORDS, 1);
}
