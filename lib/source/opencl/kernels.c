/* OpenCL kernel launches, and the calls that wait for the device. */
#include "lib/source/opencl/command.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    USUAL_NAME_SIZE = 256
};

/* That of a task or a native kernel. */
static const struct cct_shape one_item = {{1, 1, 1}, {1, 1, 1}, .shared_bytes = CCT_WORK_SIZES};

/* Launches without work-items all have one shape. */
static struct cct_shape shape_of(cl_uint dimensions, const size_t *global, const size_t *local)
{
    struct cct_shape shape = {.shared_bytes = CCT_WORK_SIZES};
    for (cl_uint i = 0; i < 3; i++) {
        if (!global || (i < dimensions && global[i] == 0))
            return (struct cct_shape){{0, 1, 1}, .shared_bytes = CCT_WORK_SIZES};
        shape.grid[i] = i < dimensions ? (uint32_t)MIN(global[i], UINT32_MAX) : 1;
        if (local)
            shape.block[i] = i < dimensions ? (uint32_t)MIN(local[i], UINT32_MAX) : 1;
    }
    return shape;
}

static char *long_kernel_name(cl_kernel kernel)
{
    size_t size = 0;
    opencl.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    char *name = size ? calloc(1, size) : NULL;
    if (name)
        opencl.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
    return name;
}

static cl_int end_launch(struct command *call, cl_int status, cl_kernel kernel)
{
    char name[USUAL_NAME_SIZE];
    if (status != CL_SUCCESS)
        return command_end(call, status, CCT_KERNEL, 0);
    if (opencl.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) ==
        CL_SUCCESS) {
        command_record(call, status, CCT_KERNEL, name, 0);
    } else {
        char *long_name = long_kernel_name(kernel);
        command_record(call, status, CCT_KERNEL, long_name, 0);
        free(long_name);
    }
    return status;
}

static cl_int launch_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                           const size_t *offset, const size_t *global_size,
                           const size_t *local_size, cl_uint waits, const cl_event *wait_list,
                           cl_event *event)
{
    BEGIN_COMMAND(clEnqueueNDRangeKernel, queue, event);
    cl_int status = opencl.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global_size,
                                                  local_size, waits, wait_list, call.event);
    struct cct_shape shape =
        shape_of(dimensions, status == CL_SUCCESS ? global_size : NULL, local_size);
    call.shape = &shape;
    return end_launch(&call, status, kernel);
}

static cl_int launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint waits,
                          const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueTask, queue, event);
    cl_int status = opencl.clEnqueueTask(queue, kernel, waits, wait_list, call.event);
    call.shape = &one_item;
    return end_launch(&call, status, kernel);
}

static cl_int launch_native(cl_command_queue queue, void (*function)(void *), void *arguments,
                            size_t size, cl_uint object_count, const cl_mem *objects,
                            const void **locations, cl_uint waits, const cl_event *wait_list,
                            cl_event *event)
{
    BEGIN_COMMAND(clEnqueueNativeKernel, queue, event);
    cl_int status = opencl.clEnqueueNativeKernel(queue, function, arguments, size, object_count,
                                                 objects, locations, waits, wait_list, call.event);
    call.shape = &one_item;
    command_record(&call, status, CCT_KERNEL, "<native kernel>", 0);
    return status;
}

static cl_int finish(cl_command_queue queue)
{
    BEGIN_CALL(clFinish, opencl_device_of_queue(queue));
    return command_end(&call, opencl.clFinish(queue), CCT_SYNC, 0);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    BEGIN_CALL(clWaitForEvents, 0);
    cl_int status = opencl.clWaitForEvents(count, events);
    if (status == CL_SUCCESS)
        call.device = opencl_device_of_events(count, events);
    return command_end(&call, status, CCT_SYNC, 0);
}

void opencl_hook_kernels(cl_icd_dispatch *layer)
{
    layer->clEnqueueNDRangeKernel = launch_range;
    layer->clEnqueueTask = launch_task;
    layer->clEnqueueNativeKernel = launch_native;
    layer->clFinish = finish;
    layer->clWaitForEvents = wait_for_events;
}
