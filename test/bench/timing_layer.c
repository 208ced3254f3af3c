/* The least that an OpenCL profiler must do: a layer that only adds up its commands' times. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static cl_icd_dispatch next;
static _Atomic unsigned long timed_commands;
static _Atomic unsigned long total_ns;

static void on_complete(cl_event event, cl_int status, void *unused)
{
    (void)status, (void)unused;
    cl_ulong start;
    cl_ulong end;
    if (!next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                      NULL) &&
        !next.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL)) {
        total_ns += end - start;
        timed_commands++;
    }
}

static cl_int watch(cl_int status, const cl_event *program_event, const cl_event *own_event)
{
    if (status != CL_SUCCESS)
        return status;
    next.clSetEventCallback(program_event ? *program_event : *own_event, CL_COMPLETE, on_complete,
                            NULL);
    if (!program_event)
        next.clReleaseEvent(*own_event);
    return status;
}

#define TIMED(name, ...)                                                                           \
    watch(next.name(__VA_ARGS__, waits, wait_list, event ? event : &own), event, &own)
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, EVENTS)
{
    cl_event own;
    return TIMED(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, local);
}

static cl_int download(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                       size_t size, void *host, EVENTS)
{
    cl_event own;
    return TIMED(clEnqueueReadBuffer, queue, buffer, blocking, offset, size, host);
}

static cl_int upload(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                     size_t size, const void *host, EVENTS)
{
    cl_event own;
    return TIMED(clEnqueueWriteBuffer, queue, buffer, blocking, offset, size, host);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    return next.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE,
                                     status);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    if (param_name != CL_LAYER_API_VERSION || param_value_size != sizeof(cl_layer_api_version))
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch layer = {.clCreateCommandQueue = create_queue,
                                          .clEnqueueNDRangeKernel = launch,
                                          .clEnqueueReadBuffer = download,
                                          .clEnqueueWriteBuffer = upload};
    size_t size =
        num_entries * sizeof(void *) < sizeof next ? num_entries * sizeof(void *) : sizeof next;
    memcpy(&next, target_dispatch, size);
    *num_entries_ret = (cl_uint)(size / sizeof(void *));
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}

__attribute__((destructor)) static void report(void)
{
    fprintf(stderr, "timed %lu commands: %lu ns\n", timed_commands, total_ns);
}
