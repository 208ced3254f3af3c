/* An OpenCL layer that makes, out of core functions, the vendors' extensions that PoCL 3 lacks. */
#include "test/support/programs/layer_setup.h"

#include <string.h>

#define EVENTS cl_uint waits, const cl_event *list, cl_event *event

static void *host_alloc(cl_context context, const void *properties, size_t size)
{
    (void)properties;
    return next.clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
}

static void *device_alloc(cl_context context, cl_device_id device, const void *properties,
                          size_t size)
{
    (void)device;
    return host_alloc(context, properties, size);
}

static cl_int release(cl_context context, void *pointer)
{
    next.clSVMFree(context, pointer);
    return CL_SUCCESS;
}

static cl_int set(cl_command_queue queue, void *pointer, cl_int value, size_t size, EVENTS)
{
    return next.clEnqueueSVMMemFill(queue, pointer, &(char){(char)value}, 1, size, waits, list,
                                    event);
}

static cl_int migrate(cl_command_queue queue, const void *pointer, size_t size,
                      cl_mem_migration_flags flags, EVENTS)
{
    return next.clEnqueueSVMMigrateMem(queue, 1, &pointer, &size, flags, waits, list, event);
}

/* Both vendors' functions have the size fourth. */
static cl_mem create_buffer(cl_context context, cl_bitfield first, cl_bitfield second, size_t size)
{
    (void)first, (void)second;
    return next.clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

static void *find(cl_platform_id platform, const char *name)
{
    const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"clHostMemAllocINTEL", host_alloc},
        {"clDeviceMemAllocINTEL", device_alloc},
        {"clSharedMemAllocINTEL", device_alloc},
        {"clMemFreeINTEL", release},
        {"clMemBlockingFreeINTEL", release},
        {"clEnqueueMemcpyINTEL", next.clEnqueueSVMMemcpy},
        {"clEnqueueMemFillINTEL", next.clEnqueueSVMMemFill},
        {"clEnqueueMemsetINTEL", set},
        {"clEnqueueMigrateMemINTEL", migrate},
        {"clCreateBufferNV", create_buffer},
        {"clCreateBufferWithPropertiesINTEL", create_buffer},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    }
    return next.clGetExtensionFunctionAddressForPlatform(platform, name);
}

static const cl_icd_dispatch layer = {.clGetExtensionFunctionAddressForPlatform = find};
