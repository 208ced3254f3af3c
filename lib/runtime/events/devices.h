/* Puts the devices' identities into the profile, ahead of the first row that names a device. */
#ifndef RUNTIME_EVENTS_DEVICES_H
#define RUNTIME_EVENTS_DEVICES_H

#include "cct/format/device.h"

/* The source whose rows have devices gives the function that records them all. */
void devices_register(void (*identify)(void));

/* Calls that function, once for each profile. Call it before adding such a row, with no lock. */
void devices_identify(void);

/* From any thread. Counts the loss if the file has no room. */
void device_record(const struct cct_device *device);

#endif
