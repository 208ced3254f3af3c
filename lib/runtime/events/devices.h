/* Puts the devices' identities into the profile. */
#ifndef RUNTIME_EVENTS_DEVICES_H
#define RUNTIME_EVENTS_DEVICES_H

#include "cct/format/device.h"

/* From any thread. Counts the loss if the file has no room. */
void device_record(const struct cct_device *device);

#endif
