/* cl_intel_unified_shared_memory, on which SYCL runs. Its host allocations are not counted. */
#include "lib/source/opencl/extensions.h"
#include "lib/source/opencl/svm.h"

enum {
    DEVICE_ALLOC,
    SHARED_ALLOC,
    FREE,
    BLOCKING_FREE,
    COPY,
    FILL,
    SET,
    MIGRATE
};

#define NEXT(index, hook) VENDOR(usm_extensions[index], hook)

/* Shared memory need not name a device. That of a failed call may be no device at all. */
static void *end_alloc(struct command *call, cl_device_id device, void *pointer, size_t size,
                       cl_int *status)
{
    pass_status(call->status, status);
    if (device && pointer)
        call->device = opencl_device(device);
    return svm_end_alloc(call, pointer, size);
}

static void *device_alloc(cl_context context, cl_device_id device, const cl_properties *properties,
                          size_t size, cl_uint alignment, cl_int *status)
{
    BEGIN_CALL(clDeviceMemAllocINTEL, opencl_device_of_context(context));
    void *pointer = NEXT(DEVICE_ALLOC, device_alloc)(context, device, properties, size, alignment,
                                                     &call.status);
    return end_alloc(&call, device, pointer, size, status);
}

static void *shared_alloc(cl_context context, cl_device_id device, const cl_properties *properties,
                          size_t size, cl_uint alignment, cl_int *status)
{
    BEGIN_CALL(clSharedMemAllocINTEL, opencl_device_of_context(context));
    void *pointer = NEXT(SHARED_ALLOC, shared_alloc)(context, device, properties, size, alignment,
                                                     &call.status);
    return end_alloc(&call, device, pointer, size, status);
}

static cl_int free_with(cl_int (*next)(cl_context, void *), struct command *call,
                        cl_context context, void *pointer)
{
    uint64_t newest = allocation_newest_serial();
    const struct row_ref *owner = allocation_owner((uintptr_t)pointer);
    cl_int status = next(context, pointer);
    if (status == CL_SUCCESS && !owner)
        return status;
    if (status == CL_SUCCESS)
        allocation_release_older(svm_key(pointer), newest);
    command_releases(call, pointer, owner);
    return command_end(call, status, CCT_FREE, 0);
}

static cl_int free_now(cl_context context, void *pointer)
{
    BEGIN_CALL(clMemFreeINTEL, 0);
    return free_with(NEXT(FREE, free_now), &call, context, pointer);
}

static cl_int free_when_idle(cl_context context, void *pointer)
{
    BEGIN_CALL(clMemBlockingFreeINTEL, 0);
    return free_with(NEXT(BLOCKING_FREE, free_when_idle), &call, context, pointer);
}

static cl_int copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                   size_t size, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueMemcpyINTEL, queue, blocking, waits, wait_list, event);
    cl_int status = NEXT(COPY, copy)(queue, blocking, to, from, size, waits, wait_list, call.event);
    return svm_end_copy(&call, status, to, from, size);
}

static cl_int fill(cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_size,
                   size_t size, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueMemFillINTEL, queue, event);
    cl_int status =
        NEXT(FILL, fill)(queue, pointer, pattern, pattern_size, size, waits, wait_list, call.event);
    command_targets(&call, pointer);
    return command_end(&call, status, CCT_MEMSET, size);
}

static cl_int set(cl_command_queue queue, void *pointer, cl_int value, size_t size, cl_uint waits,
                  const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueMemsetINTEL, queue, event);
    cl_int status = NEXT(SET, set)(queue, pointer, value, size, waits, wait_list, call.event);
    command_targets(&call, pointer);
    return command_end(&call, status, CCT_MEMSET, size);
}

static cl_int migrate(cl_command_queue queue, const void *pointer, size_t size,
                      cl_mem_migration_flags flags, cl_uint waits, const cl_event *wait_list,
                      cl_event *event)
{
    BEGIN_CALL(clEnqueueMigrateMemINTEL, opencl_device_of_queue(queue));
    cl_int status = NEXT(MIGRATE, migrate)(queue, pointer, size, flags, waits, wait_list, event);
    return command_end(&call, status, CCT_PREFETCH, size);
}

struct extension usm_extensions[] = {
    [DEVICE_ALLOC] = {"clDeviceMemAllocINTEL", HOOK(device_alloc), 0},
    [SHARED_ALLOC] = {"clSharedMemAllocINTEL", HOOK(shared_alloc), 0},
    [FREE] = {"clMemFreeINTEL", HOOK(free_now), 0},
    [BLOCKING_FREE] = {"clMemBlockingFreeINTEL", HOOK(free_when_idle), 0},
    [COPY] = {"clEnqueueMemcpyINTEL", HOOK(copy), 0},
    [FILL] = {"clEnqueueMemFillINTEL", HOOK(fill), 0},
    [SET] = {"clEnqueueMemsetINTEL", HOOK(set), 0},
    [MIGRATE] = {"clEnqueueMigrateMemINTEL", HOOK(migrate), 0},
    {0},
};
