/* An OpenCL layer that gives every device cl_khr_device_uuid, and the stand-in's first UUID. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>

#include <string.h>

static cl_icd_dispatch next;

static cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *size_out)
{
    if (out && room < size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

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

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return param_name == CL_LAYER_API_VERSION ? answer(&version, sizeof version, param_value_size,
                                                       param_value, param_value_size_ret)
                                              : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch layer = {.clGetDeviceInfo = device_info};
    size_t known = sizeof next / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&next, target_dispatch, *num_entries_ret * sizeof(void *));
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
