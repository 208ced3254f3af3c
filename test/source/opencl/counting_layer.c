/* A user's OpenCL layer, which prints a line for each fill. One entry point calls the other. */
#include "test/support/programs/layer_setup.h"

#include <stdio.h>
#include <string.h>

/* NOLINTBEGIN(readability-redundant-declaration) */
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties);
cl_int clDeinitLayer(void);
/* NOLINTEND(readability-redundant-declaration) */

static cl_int fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                   size_t offset, size_t size, cl_uint waits, const cl_event *list, cl_event *event)
{
    puts("fill");
    return next.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, waits, list,
                                    event);
}

static const cl_icd_dispatch layer = {.clEnqueueFillBuffer = fill};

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
