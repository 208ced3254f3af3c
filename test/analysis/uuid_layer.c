/* An OpenCL layer that gives every device cl_khr_device_uuid, and the stand-in's first UUID. */
#include "test/support/programs/layer_setup.h"

#include <CL/cl_ext.h>
#include <string.h>

static cl_int device_info(cl_device_id device, cl_device_info which, size_t room, void *out,
                          size_t *size_out)
{
    static const char extensions[] = "cl_khr_icd cl_khr_device_uuid";
    if (which == CL_DEVICE_EXTENSIONS)
        return answer(extensions, sizeof extensions, room, out, size_out);
    if (which == CL_DEVICE_UUID_KHR)
        return answer("\0\0\0\0\x94\x95\x96\x97\x98\x99\x9a\x9b\x9c\x9d\x9e\x9f", CL_UUID_SIZE_KHR,
                      room, out, size_out);
    return next.clGetDeviceInfo(device, which, room, out, size_out);
}

static const cl_icd_dispatch layer = {.clGetDeviceInfo = device_info};
