/* OpenCL commands that move, fill or map an image. */
#include "lib/source/opencl/command.h"

static uint64_t region_bytes(cl_int status, cl_mem image, const size_t *region)
{
    size_t pixel_size = 0;
    if (status == CL_SUCCESS)
        opencl.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_size, &pixel_size, NULL);
    return region_size(status, region) * pixel_size;
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                         const size_t *origin, const size_t *region, size_t row_pitch,
                         size_t slice_pitch, void *host, cl_uint waits, const cl_event *wait_list,
                         cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueReadImage, queue, blocking, waits, wait_list, event);
    cl_int status = opencl.clEnqueueReadImage(queue, image, blocking, origin, region, row_pitch,
                                              slice_pitch, host, waits, wait_list, call.event);
    return command_end_transfer(&call, status, CCT_COPY_D2H, region_bytes(status, image, region),
                                image, NULL);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, const void *host, cl_uint waits,
                          const cl_event *wait_list, cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueWriteImage, queue, blocking, waits, wait_list, event);
    cl_int status = opencl.clEnqueueWriteImage(queue, image, blocking, origin, region, row_pitch,
                                               slice_pitch, host, waits, wait_list, call.event);
    return command_end_transfer(&call, status, CCT_COPY_H2D, region_bytes(status, image, region),
                                NULL, image);
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region, cl_uint waits,
                         const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueCopyImage, queue, event);
    cl_int status = opencl.clEnqueueCopyImage(queue, from, to, from_origin, to_origin, region,
                                              waits, wait_list, call.event);
    return command_end_transfer(&call, status, CCT_COPY_D2D, region_bytes(status, from, region),
                                from, to);
}

static cl_int copy_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                             const size_t *origin, const size_t *region, size_t offset,
                             cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueCopyImageToBuffer, queue, event);
    cl_int status = opencl.clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region, offset,
                                                      waits, wait_list, call.event);
    return command_end_transfer(&call, status, CCT_COPY_D2D, region_bytes(status, image, region),
                                image, buffer);
}

static cl_int copy_from_buffer(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                               const size_t *origin, const size_t *region, cl_uint waits,
                               const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueCopyBufferToImage, queue, event);
    cl_int status = opencl.clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin, region,
                                                      waits, wait_list, call.event);
    return command_end_transfer(&call, status, CCT_COPY_D2D, region_bytes(status, image, region),
                                buffer, image);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *colour,
                         const size_t *origin, const size_t *region, cl_uint waits,
                         const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueFillImage, queue, event);
    cl_int status = opencl.clEnqueueFillImage(queue, image, colour, origin, region, waits,
                                              wait_list, call.event);
    return command_end(&call, status, CCT_MEMSET, region_bytes(status, image, region));
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row_pitch,
                       size_t *slice_pitch, cl_uint waits, const cl_event *wait_list,
                       cl_event *event, cl_int *program_status)
{
    BEGIN_TRANSFER(clEnqueueMapImage, queue, blocking, waits, wait_list, event);
    cl_int status;
    void *mapped =
        opencl.clEnqueueMapImage(queue, image, blocking, flags, origin, region, row_pitch,
                                 slice_pitch, waits, wait_list, call.event, &status);
    pass_status(command_end_transfer(&call, status, CCT_MAP, region_bytes(status, image, region),
                                     image, NULL),
                program_status);
    return mapped;
}

void opencl_hook_images(cl_icd_dispatch *layer)
{
    layer->clEnqueueReadImage = read_image;
    layer->clEnqueueWriteImage = write_image;
    layer->clEnqueueCopyImage = copy_image;
    layer->clEnqueueCopyImageToBuffer = copy_to_buffer;
    layer->clEnqueueCopyBufferToImage = copy_from_buffer;
    layer->clEnqueueFillImage = fill_image;
    layer->clEnqueueMapImage = map_image;
}
