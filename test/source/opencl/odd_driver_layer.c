/* An OpenCL layer that does what other drivers may: a clock of its own, vast launches, own codes.
 */
#include "test/support/programs/layer_setup.h"

#define EVENTS cl_uint waits, const cl_event *list, cl_event *event

enum {
    OWN_CODE = 9999
};

/* The clock runs at twice the host's speed. */
static cl_int get_time(cl_event event, cl_profiling_info name, size_t size, void *value,
                       size_t *full_size)
{
    cl_int status = next.clGetEventProfilingInfo(event, name, size, value, full_size);
    if (status == CL_SUCCESS && value)
        *(cl_ulong *)value *= 2;
    return status;
}

/* It only pretends to run a launch with an offset. */
static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, EVENTS)
{
    if (offset)
        return next.clEnqueueMarkerWithWaitList(queue, waits, list, event);
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, waits, list,
                                       event);
}

static cl_int upload(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                     size_t size, const void *host, EVENTS)
{
    if (offset == OWN_CODE)
        return -OWN_CODE;
    return next.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, waits, list,
                                     event);
}

static const cl_icd_dispatch layer = {.clGetEventProfilingInfo = get_time,
                                      .clEnqueueNDRangeKernel = launch,
                                      .clEnqueueWriteBuffer = upload};
