/* The making and releasing of OpenCL buffers, images and pipes. Sub-buffers hold no memory. */
#include "lib/source/opencl/command.h"
#include "lib/source/opencl/extensions.h"

enum {
    INTEL_BUFFER,
    NVIDIA_BUFFER
};

static struct allocation_key key_of(cl_mem object)
{
    return (struct allocation_key){SPACE_HANDLES, (uintptr_t)object};
}

uint64_t opencl_object_size(cl_mem object)
{
    size_t size = 0;
    opencl.clGetMemObjectInfo(object, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

static uintptr_t host_pointer(cl_mem object)
{
    void *memory = NULL;
    opencl.clGetMemObjectInfo(object, CL_MEM_HOST_PTR, sizeof memory, &memory, NULL);
    return (uintptr_t)memory;
}

/* A view's memory is that of the object, or the shared virtual memory, that it was made over. */
uint64_t opencl_object_site(cl_mem object)
{
    const struct row_ref *owner = object ? allocation_owner_of(key_of(object)) : NULL;
    if (owner || !object)
        return row_site(owner);
    cl_mem whole = NULL;
    opencl.clGetMemObjectInfo(object, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &whole, NULL);
    if (whole && whole != object)
        return opencl_object_site(whole);
    return row_site(allocation_owner(host_pointer(object)));
}

/* `asked` is the size that the call gave, if any. A buffer over shared virtual memory is a view. */
static cl_mem end_creation(struct command *call, cl_mem object, cl_mem_flags flags, size_t asked,
                           cl_int *status)
{
    pass_status(call->status, status);
    if (object && (flags & CL_MEM_USE_HOST_PTR) &&
        is_device_memory(allocation_owner(host_pointer(object))))
        return object;
    uint64_t size = object ? opencl_object_size(object) : asked;
    call->space = SPACE_HANDLES;
    command_targets(call, object);
    command_end(call, allocation_status(call, object), CCT_ALLOC, size);
    if (object && (flags & CL_MEM_COPY_HOST_PTR)) {
        call->start_ns = cct_now_ns();
        command_end(call, CL_SUCCESS, CCT_HOST_PTR_COPY, size);
    }
    return object;
}

/* An image over another object is a view of it, like a sub-buffer. */
static cl_mem end_image(struct command *call, cl_mem image, cl_mem_flags flags,
                        const cl_image_desc *description, cl_int *status)
{
    pass_status(call->status, status);
    return image && description->buffer ? image : end_creation(call, image, flags, 0, status);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    BEGIN_CALL(clCreateBuffer, opencl_device_of_context(context));
    return end_creation(&call, opencl.clCreateBuffer(context, flags, size, host, &call.status),
                        flags, size, status);
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties,
                                            cl_mem_flags flags, size_t size, void *host,
                                            cl_int *status)
{
    BEGIN_CALL(clCreateBufferWithProperties, opencl_device_of_context(context));
    cl_mem buffer =
        opencl.clCreateBufferWithProperties(context, properties, flags, size, host, &call.status);
    return end_creation(&call, buffer, flags, size, status);
}

static cl_mem create_buffer_intel(cl_context context, const cl_mem_properties *properties,
                                  cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    BEGIN_CALL(clCreateBufferWithPropertiesINTEL, opencl_device_of_context(context));
    cl_mem buffer = VENDOR(buffer_extensions[INTEL_BUFFER], create_buffer_intel)(
        context, properties, flags, size, host, &call.status);
    return end_creation(&call, buffer, flags, size, status);
}

static cl_mem create_buffer_nvidia(cl_context context, cl_mem_flags flags, cl_bitfield placement,
                                   size_t size, void *host, cl_int *status)
{
    BEGIN_CALL(clCreateBufferNV, opencl_device_of_context(context));
    cl_mem buffer = VENDOR(buffer_extensions[NVIDIA_BUFFER], create_buffer_nvidia)(
        context, flags, placement, size, host, &call.status);
    return end_creation(&call, buffer, flags, size, status);
}

struct extension buffer_extensions[] = {
    [INTEL_BUFFER] = {"clCreateBufferWithPropertiesINTEL", HOOK(create_buffer_intel), 0},
    [NVIDIA_BUFFER] = {"clCreateBufferNV", HOOK(create_buffer_nvidia), 0},
    {0},
};

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *description, void *host, cl_int *status)
{
    BEGIN_CALL(clCreateImage, opencl_device_of_context(context));
    cl_mem image = opencl.clCreateImage(context, flags, format, description, host, &call.status);
    return end_image(&call, image, flags, description, status);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties,
                                           cl_mem_flags flags, const cl_image_format *format,
                                           const cl_image_desc *description, void *host,
                                           cl_int *status)
{
    BEGIN_CALL(clCreateImageWithProperties, opencl_device_of_context(context));
    cl_mem image = opencl.clCreateImageWithProperties(context, properties, flags, format,
                                                      description, host, &call.status);
    return end_image(&call, image, flags, description, status);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row_pitch, void *host,
                              cl_int *status)
{
    BEGIN_CALL(clCreateImage2D, opencl_device_of_context(context));
    cl_mem image = opencl.clCreateImage2D(context, flags, format, width, height, row_pitch, host,
                                          &call.status);
    return end_creation(&call, image, flags, 0, status);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row_pitch,
                              size_t slice_pitch, void *host, cl_int *status)
{
    BEGIN_CALL(clCreateImage3D, opencl_device_of_context(context));
    cl_mem image = opencl.clCreateImage3D(context, flags, format, width, height, depth, row_pitch,
                                          slice_pitch, host, &call.status);
    return end_creation(&call, image, flags, 0, status);
}

static cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size,
                          cl_uint packets, const cl_pipe_properties *properties, cl_int *status)
{
    BEGIN_CALL(clCreatePipe, opencl_device_of_context(context));
    cl_mem pipe =
        opencl.clCreatePipe(context, flags, packet_size, packets, properties, &call.status);
    return end_creation(&call, pipe, flags, (size_t)packet_size * packets, status);
}

/* The driver's own reference count includes its queued commands, so we keep the program's. */
static cl_int retain(cl_mem object)
{
    cl_int status = opencl.clRetainMemObject(object);
    if (status == CL_SUCCESS)
        allocation_retain(key_of(object));
    return status;
}

static cl_int release(cl_mem object)
{
    const struct row_ref *owner = allocation_owner_of(key_of(object));
    bool last = allocation_release(key_of(object));
    BEGIN_CALL(clReleaseMemObject, 0);
    cl_int status = opencl.clReleaseMemObject(object);
    command_releases(&call, object, owner);
    return last || status != CL_SUCCESS ? command_end(&call, status, CCT_FREE, 0) : status;
}

void opencl_hook_objects(cl_icd_dispatch *layer)
{
    layer->clCreateBuffer = create_buffer;
    layer->clCreateBufferWithProperties = create_buffer_with_properties;
    layer->clCreateImage = create_image;
    layer->clCreateImageWithProperties = create_image_with_properties;
    layer->clCreateImage2D = create_image_2d;
    layer->clCreateImage3D = create_image_3d;
    layer->clCreatePipe = create_pipe;
    layer->clRetainMemObject = retain;
    layer->clReleaseMemObject = release;
}
