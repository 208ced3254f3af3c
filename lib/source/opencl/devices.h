/* The identities of the OpenCL devices in a timeline. */
#ifndef SOURCE_OPENCL_DEVICES_H
#define SOURCE_OPENCL_DEVICES_H

#include "lib/source/opencl/hooks.h"

/* Puts the device's name, and its UUID if it has one, into the profile. Once is enough. */
void opencl_identify_device(cl_device_id device, uint32_t ordinal);

#endif
