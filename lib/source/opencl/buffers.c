/* OpenCL commands that move, fill or map a buffer. */
#include "lib/source/opencl/command.h"

static uint64_t total_size(cl_int status, cl_uint count, const cl_mem *objects)
{
    uint64_t total = 0;
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++)
        total += opencl_object_size(objects[i]);
    return total;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *host, cl_uint waits, const cl_event *wait_list,
                          cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueReadBuffer, queue, blocking, waits, wait_list, event);
    cl_int status = opencl.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, waits,
                                               wait_list, call.event);
    command_moves(&call, buffer, offset, host, 0);
    return command_end_transfer(&call, status, CCT_COPY_D2H, size, buffer, NULL);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *host, cl_uint waits, const cl_event *wait_list,
                           cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueWriteBuffer, queue, blocking, waits, wait_list, event);
    cl_int status = opencl.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, waits,
                                                wait_list, call.event);
    command_moves(&call, host, 0, buffer, offset);
    return command_end_transfer(&call, status, CCT_COPY_H2D, size, NULL, buffer);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, cl_uint waits, const cl_event *wait_list,
                          cl_event *event)
{
    BEGIN_COMMAND(clEnqueueCopyBuffer, queue, event);
    cl_int status = opencl.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, waits,
                                               wait_list, call.event);
    command_moves(&call, from, from_offset, to, to_offset);
    return command_end_transfer(&call, status, CCT_COPY_D2D, size, from, to);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             const size_t *buffer_origin, const size_t *host_origin,
                             const size_t *region, size_t buffer_row, size_t buffer_slice,
                             size_t host_row, size_t host_slice, void *host, cl_uint waits,
                             const cl_event *wait_list, cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueReadBufferRect, queue, blocking, waits, wait_list, event);
    cl_int status = opencl.clEnqueueReadBufferRect(
        queue, buffer, blocking, buffer_origin, host_origin, region, buffer_row, buffer_slice,
        host_row, host_slice, host, waits, wait_list, call.event);
    return command_end_transfer(&call, status, CCT_COPY_D2H, region_size(status, region), buffer,
                                NULL);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                              const size_t *buffer_origin, const size_t *host_origin,
                              const size_t *region, size_t buffer_row, size_t buffer_slice,
                              size_t host_row, size_t host_slice, const void *host, cl_uint waits,
                              const cl_event *wait_list, cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueWriteBufferRect, queue, blocking, waits, wait_list, event);
    cl_int status = opencl.clEnqueueWriteBufferRect(
        queue, buffer, blocking, buffer_origin, host_origin, region, buffer_row, buffer_slice,
        host_row, host_slice, host, waits, wait_list, call.event);
    return command_end_transfer(&call, status, CCT_COPY_H2D, region_size(status, region), NULL,
                                buffer);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to,
                             const size_t *from_origin, const size_t *to_origin,
                             const size_t *region, size_t from_row, size_t from_slice,
                             size_t to_row, size_t to_slice, cl_uint waits,
                             const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueCopyBufferRect, queue, event);
    cl_int status =
        opencl.clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row,
                                       from_slice, to_row, to_slice, waits, wait_list, call.event);
    return command_end_transfer(&call, status, CCT_COPY_D2D, region_size(status, region), from, to);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, cl_uint waits,
                          const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueFillBuffer, queue, event);
    cl_int status = opencl.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                               waits, wait_list, call.event);
    command_moves(&call, NULL, 0, buffer, offset);
    return command_end(&call, status, CCT_MEMSET, size);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint waits, const cl_event *wait_list,
                        cl_event *event, cl_int *program_status)
{
    BEGIN_TRANSFER(clEnqueueMapBuffer, queue, blocking, waits, wait_list, event);
    cl_int status;
    void *mapped = opencl.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, waits,
                                             wait_list, call.event, &status);
    pass_status(command_end_transfer(&call, status, CCT_MAP, size, buffer, NULL), program_status);
    return mapped;
}

static cl_int unmap(cl_command_queue queue, cl_mem object, void *mapped, cl_uint waits,
                    const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueUnmapMemObject, queue, event);
    cl_int status =
        opencl.clEnqueueUnmapMemObject(queue, object, mapped, waits, wait_list, call.event);
    return command_end(&call, status, CCT_UNMAP, 0);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                      cl_mem_migration_flags flags, cl_uint waits, const cl_event *wait_list,
                      cl_event *event)
{
    BEGIN_CALL(clEnqueueMigrateMemObjects, opencl_device_of_queue(queue));
    cl_int status =
        opencl.clEnqueueMigrateMemObjects(queue, count, objects, flags, waits, wait_list, event);
    return command_end(&call, status, CCT_PREFETCH, total_size(status, count, objects));
}

void opencl_hook_buffers(cl_icd_dispatch *layer)
{
    layer->clEnqueueReadBuffer = read_buffer;
    layer->clEnqueueWriteBuffer = write_buffer;
    layer->clEnqueueCopyBuffer = copy_buffer;
    layer->clEnqueueReadBufferRect = read_rectangle;
    layer->clEnqueueWriteBufferRect = write_rectangle;
    layer->clEnqueueCopyBufferRect = copy_rectangle;
    layer->clEnqueueFillBuffer = fill_buffer;
    layer->clEnqueueMapBuffer = map_buffer;
    layer->clEnqueueUnmapMemObject = unmap;
    layer->clEnqueueMigrateMemObjects = migrate;
}
