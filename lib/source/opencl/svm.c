/* OpenCL shared virtual memory. */
#include "lib/source/opencl/svm.h"

typedef void free_function(cl_command_queue queue, cl_uint count, void *pointers[], void *data);

static uint64_t allocated_size(const void *pointer)
{
    struct allocation whole;
    return allocation_find(svm_key(pointer), &whole) ? whole.size : 0;
}

/* A missing size means the whole allocation. */
static uint64_t total_size(cl_int status, cl_uint count, const void **pointers, const size_t *sizes)
{
    uint64_t total = 0;
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++)
        total += sizes && sizes[i] ? sizes[i] : allocated_size(pointers[i]);
    return total;
}

void *svm_end_alloc(struct command *call, void *pointer, size_t size)
{
    command_targets(call, pointer);
    command_end(call, allocation_status(call, pointer), CCT_ALLOC, size);
    return pointer;
}

cl_int svm_end_copy(struct command *call, cl_int status, void *to, const void *from, size_t size)
{
    command_moves(call, from, 0, to, 0);
    const struct row_ref *source = allocation_owner((uintptr_t)from);
    const struct row_ref *target = allocation_owner((uintptr_t)to);
    call->source_site = allocation_site((uintptr_t)from, source);
    call->target_site = allocation_site((uintptr_t)to, target);
    return command_end(call, status,
                       copy_direction(is_device_memory(source), is_device_memory(target)), size);
}

static void *svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size, unsigned alignment)
{
    BEGIN_CALL(clSVMAlloc, opencl_device_of_context(context));
    return svm_end_alloc(&call, opencl.clSVMAlloc(context, flags, size, alignment), size);
}

static void svm_free(cl_context context, void *pointer)
{
    const struct row_ref *owner = allocation_owner((uintptr_t)pointer);
    bool known = allocation_release(svm_key(pointer));
    BEGIN_CALL(clSVMFree, 0);
    opencl.clSVMFree(context, pointer);
    command_releases(&call, pointer, owner);
    if (known)
        command_end(&call, CL_SUCCESS, CCT_FREE, 0);
}

/* A program that gives a function of its own releases the memory there, with clSVMFree. */
static cl_int svm_free_later(cl_command_queue queue, cl_uint count, void **pointers,
                             free_function *function, void *data, cl_uint waits,
                             const cl_event *wait_list, cl_event *event)
{
    uint64_t newest = allocation_newest_serial();
    BEGIN_CALL(clEnqueueSVMFree, opencl_device_of_queue(queue));
    cl_int status =
        opencl.clEnqueueSVMFree(queue, count, pointers, function, data, waits, wait_list, event);
    if (status != CL_SUCCESS)
        return command_end(&call, status, CCT_FREE, 0);
    for (cl_uint i = 0; !function && pointers && i < count; i++) {
        command_releases(&call, pointers[i], allocation_owner((uintptr_t)pointers[i]));
        allocation_release_older(svm_key(pointers[i]), newest);
        if (pointers[i])
            command_end(&call, status, CCT_FREE, 0);
        call.start_ns = cct_now_ns();
    }
    return status;
}

static cl_int svm_copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                       size_t size, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueSVMMemcpy, queue, blocking, waits, wait_list, event);
    cl_int status =
        opencl.clEnqueueSVMMemcpy(queue, blocking, to, from, size, waits, wait_list, call.event);
    return svm_end_copy(&call, status, to, from, size);
}

static cl_int svm_fill(cl_command_queue queue, void *pointer, const void *pattern,
                       size_t pattern_size, size_t size, cl_uint waits, const cl_event *wait_list,
                       cl_event *event)
{
    BEGIN_COMMAND(clEnqueueSVMMemFill, queue, event);
    cl_int status = opencl.clEnqueueSVMMemFill(queue, pointer, pattern, pattern_size, size, waits,
                                               wait_list, call.event);
    command_targets(&call, pointer);
    return command_end(&call, status, CCT_MEMSET, size);
}

static cl_int svm_map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                      size_t size, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    BEGIN_TRANSFER(clEnqueueSVMMap, queue, blocking, waits, wait_list, event);
    cl_int status =
        opencl.clEnqueueSVMMap(queue, blocking, flags, pointer, size, waits, wait_list, call.event);
    call.source_site = row_site(allocation_owner((uintptr_t)pointer));
    return command_end(&call, status, CCT_MAP, size);
}

static cl_int svm_unmap(cl_command_queue queue, void *pointer, cl_uint waits,
                        const cl_event *wait_list, cl_event *event)
{
    BEGIN_COMMAND(clEnqueueSVMUnmap, queue, event);
    cl_int status = opencl.clEnqueueSVMUnmap(queue, pointer, waits, wait_list, call.event);
    return command_end(&call, status, CCT_UNMAP, 0);
}

static cl_int svm_migrate(cl_command_queue queue, cl_uint count, const void **pointers,
                          const size_t *sizes, cl_mem_migration_flags flags, cl_uint waits,
                          const cl_event *wait_list, cl_event *event)
{
    BEGIN_CALL(clEnqueueSVMMigrateMem, opencl_device_of_queue(queue));
    cl_int status = opencl.clEnqueueSVMMigrateMem(queue, count, pointers, sizes, flags, waits,
                                                  wait_list, event);
    return command_end(&call, status, CCT_PREFETCH, total_size(status, count, pointers, sizes));
}

void opencl_hook_svm(cl_icd_dispatch *layer)
{
    layer->clSVMAlloc = svm_alloc;
    layer->clSVMFree = svm_free;
    layer->clEnqueueSVMFree = svm_free_later;
    layer->clEnqueueSVMMemcpy = svm_copy;
    layer->clEnqueueSVMMemFill = svm_fill;
    layer->clEnqueueSVMMap = svm_map;
    layer->clEnqueueSVMUnmap = svm_unmap;
    layer->clEnqueueSVMMigrateMem = svm_migrate;
}
