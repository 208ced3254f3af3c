/* Asks the next layer, inside the program's own call. */
#include "lib/source/opencl/devices.h"

#include "lib/runtime/events/devices.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For the caller to free. NULL if the device does not answer. */
static char *text_of(cl_device_id device, cl_device_info which)
{
    size_t size = 0;
    char *text = opencl.clGetDeviceInfo(device, which, 0, NULL, &size) == CL_SUCCESS
                     ? calloc(1, size + 1)
                     : NULL;
    if (text && opencl.clGetDeviceInfo(device, which, size, text, NULL) != CL_SUCCESS)
        text[0] = '\0';
    return text;
}

void opencl_identify_device(cl_device_id device, uint32_t ordinal)
{
    struct cct_device identity = {.api = CCT_OPENCL, .ordinal = ordinal};
    char *name = text_of(device, CL_DEVICE_NAME);
    char *extensions = text_of(device, CL_DEVICE_EXTENSIONS);
    snprintf(identity.name, sizeof identity.name, "%s", name ? name : "");
    if (extensions && strstr(extensions, "cl_khr_device_uuid") &&
        opencl.clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof identity.uuid, identity.uuid,
                               NULL) != CL_SUCCESS)
        memset(identity.uuid, 0, sizeof identity.uuid);
    free(name);
    free(extensions);
    device_record(&identity);
}
