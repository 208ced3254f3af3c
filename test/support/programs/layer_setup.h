/* The entry points of a test's OpenCL layer. The file that includes this defines `layer`. */
#ifndef LAYER_SETUP_H
#define LAYER_SETUP_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <string.h>

static cl_icd_dispatch next;
static const cl_icd_dispatch layer;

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
    size_t known = sizeof next / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&next, target_dispatch, *num_entries_ret * sizeof(void *));
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}

#endif
