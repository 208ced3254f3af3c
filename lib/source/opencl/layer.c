/* The functions through which an OpenCL loader installs us as a layer. */
#include "lib/common/elf/export.h"
#include "lib/runtime/os/loader.h"
#include "lib/source/opencl/dispatch.h"

#include <stdatomic.h>
#include <string.h>

/* Older headers lack these two. */
/* NOLINTBEGIN(readability-redundant-declaration) */
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties);
cl_int clDeinitLayer(void);
/* NOLINTEND(readability-redundant-declaration) */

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

static cl_int install(void *caller, cl_uint offered, const cl_icd_dispatch *target, cl_uint *taken,
                      const cl_icd_dispatch **layer)
{
    static const void *_Atomic last_loader;
    if (!target || !taken || !layer)
        return CL_INVALID_VALUE;
    struct dl_phdr_info loader = {.dlpi_name = "", .dlpi_phdr = caller};
    loader_try_lock();
    loader_find((uintptr_t)caller, &loader);
    /* Listed twice, we would be our own next layer. */
    if (atomic_exchange(&last_loader, loader.dlpi_phdr) == loader.dlpi_phdr)
        return CL_INVALID_OPERATION;

    union dispatch_table next = {0};
    *taken = offered < DISPATCH_ENTRIES ? offered : DISPATCH_ENTRIES;
    memcpy(next.entries, target, *taken * sizeof *next.entries);
    *layer = &opencl_attach(&loader, &next)->named;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    return install(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                   layer_dispatch_ret);
}

/* No property has been defined. */
EXPORTED cl_int clInitLayerWithProperties(cl_uint num_entries,
                                          const cl_icd_dispatch *target_dispatch,
                                          cl_uint *num_entries_ret,
                                          const cl_icd_dispatch **layer_dispatch_ret,
                                          const cl_properties *properties)
{
    (void)properties;
    return install(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                   layer_dispatch_ret);
}

/* Loaders are kept loaded, so this comes at exit, which has its own wait for device times. */
EXPORTED cl_int clDeinitLayer(void)
{
    return CL_SUCCESS;
}
