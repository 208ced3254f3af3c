/* The two functions through which the OpenCL loader installs us as a layer. */
#include "lib/source/opencl/layer.h"

#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/export.h"
#include "lib/runtime/loader.h"

#include <stdatomic.h>
#include <string.h>

enum {
    DISPATCH_ENTRIES = sizeof(cl_icd_dispatch) / sizeof(void *)
};

cl_icd_dispatch opencl;

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch layer;
    static atomic_flag installed = ATOMIC_FLAG_INIT;
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    /* Listed twice, we would be our own next layer. */
    if (atomic_flag_test_and_set(&installed))
        return CL_INVALID_OPERATION;

    cl_uint entries = num_entries < DISPATCH_ENTRIES ? num_entries : DISPATCH_ENTRIES;
    memcpy(&opencl, target_dispatch, entries * sizeof(void *));
    libunwind_load();
    loader_adopt_driver("libOpenCL.so.1");
    opencl_hook_queues(&layer);
    opencl_hook_kernels(&layer);
    opencl_hook_buffers(&layer);
    opencl_hook_images(&layer);
    opencl_hook_svm(&layer);
    opencl_hook_objects(&layer);
    *num_entries_ret = entries;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
