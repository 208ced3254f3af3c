/* A user's OpenCL layer, which prints a line for each fill. One entry point calls the other. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <stdio.h>
#include <string.h>

/* NOLINTBEGIN(readability-redundant-declaration) */
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties);
cl_int clDeinitLayer(void);
/* NOLINTEND(readability-redundant-declaration) */

static __typeof__(clEnqueueFillBuffer) *next_fill;

static cl_int fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                   size_t offset, size_t size, cl_uint waits, const cl_event *list, cl_event *event)
{
    puts("fill");
    return next_fill(queue, buffer, pattern, pattern_size, offset, size, waits, list, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof version)
        return CL_INVALID_VALUE;
    memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch layer = {.clEnqueueFillBuffer = fill};
    cl_uint known = sizeof layer / sizeof(void *);
    next_fill = target_dispatch->clEnqueueFillBuffer;
    *num_entries_ret = num_entries < known ? num_entries : known;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

cl_int clDeinitLayer(void)
{
    return CL_SUCCESS;
}
