/* The stand-in driver's contexts, and the streams that are made in them. */
#include "test/standin/driver.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_PUSHED = 64
};

static struct CUctx_st contexts[DEVICES] = {{.device = 0}, {.device = 1}};
static _Atomic unsigned retained[DEVICES];
static _Atomic unsigned primary_flags[DEVICES];
/* The real driver's defaults. All contexts share them here. */
static _Atomic size_t limits[CU_LIMIT_MAX] = {[CU_LIMIT_STACK_SIZE] = 1 << 10,
                                              [CU_LIMIT_PRINTF_FIFO_SIZE] = 1 << 20,
                                              [CU_LIMIT_MALLOC_HEAP_SIZE] = 8 << 20};

/* The top of the thread's stack of contexts, and what lies under it. */
static _Thread_local CUcontext current;
static _Thread_local CUcontext pushed[MAX_PUSHED];
static _Thread_local unsigned pushed_count;

CUcontext standin_context(uint32_t device)
{
    return &contexts[device];
}

CUcontext standin_current(void)
{
    return current;
}

CUcontext context_on(uint32_t device)
{
    return current && current->device == device ? current : &contexts[device];
}

/* A new context has memory and work of its own, with no flag that says so. */
static void create(CUcontext context)
{
    static char memory[DEVICES][256];
    struct block own = {(uintptr_t)memory[context->device], sizeof *memory,
                        CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, context->device, 0};
    struct work clearing = fill_work(own.address, 1, own.size, 1);
    announce_unstable(SANITIZER_CB_DOMAIN_RESOURCE,
                      SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_STARTING, context);
    announce_memory(SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC, own, 0);
    announce_work(&clearing);
    announce_unstable(SANITIZER_CB_DOMAIN_RESOURCE,
                      SANITIZER_CBID_RESOURCE_CONTEXT_CREATION_FINISHED, context);
    announce_memory(SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC, own,
                    SANITIZER_MEMORY_FLAG_CG_RUNTIME);
    own.size = 0;
    announce_memory(SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC, own, 0);
    context->created = true;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    TRACE(cuDevicePrimaryCtxRetain, pctx, dev);
    *pctx = &contexts[dev];
    pthread_mutex_lock(&lock);
    if (!contexts[dev].created)
        create(*pctx);
    retained[dev]++;
    pthread_mutex_unlock(&lock);
    return SUCCEED();
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    *flags = primary_flags[dev];
    *active = contexts[dev].created;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags)
{
    primary_flags[dev] = flags;
    return CUDA_SUCCESS;
}

CUresult context_create(CUcontext *context, CUdevice device)
{
    *context = allocate_or_abort(sizeof **context);
    (*context)->device = (uint32_t)device;
    CUresult result = cuCtxPushCurrent(*context);
    create(*context);
    return result;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    current = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    *pctx = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    if (pushed_count == MAX_PUSHED)
        abort();
    if (current)
        pushed[pushed_count++] = current;
    current = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    if (!current)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (pctx)
        *pctx = current;
    current = pushed_count ? pushed[--pushed_count] : NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    if (!current)
        return CUDA_ERROR_INVALID_CONTEXT;
    *device = (CUdevice)current->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit)
{
    if (limit >= CU_LIMIT_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    *pvalue = limits[limit];
    return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    if (limit >= CU_LIMIT_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    limits[limit] = value;
    return CUDA_SUCCESS;
}

/* Streams never compete, so there is only one priority. */
CUresult cuCtxGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    if (leastPriority)
        *leastPriority = 0;
    if (greatestPriority)
        *greatestPriority = 0;
    return CUDA_SUCCESS;
}

/* All memory is the host's, so every context can reach it already. */
CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags)
{
    TRACE(cuCtxEnablePeerAccess, peerContext, Flags);
    return SUCCEED();
}

static void destroy(CUcontext context)
{
    if (!context->created)
        return;
    trace_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context, NULL);
    announce_unstable(SANITIZER_CB_DOMAIN_RESOURCE,
                      SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context);
    announce_unstable(SANITIZER_CB_DOMAIN_RESOURCE,
                      SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_FINISHED, context);
    context->created = false;
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
    TRACE(cuDevicePrimaryCtxReset, dev);
    timeline_wait(timeline_context_end(&contexts[dev]));
    retained[dev] = 0;
    destroy(&contexts[dev]);
    return SUCCEED();
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    TRACE(cuDevicePrimaryCtxRelease, dev);
    if (retained[dev] && --retained[dev] == 0)
        destroy(&contexts[dev]);
    return SUCCEED();
}

/* Its memory is kept, since other threads may still have it as their current one. */
CUresult cuCtxDestroy(CUcontext ctx)
{
    TRACE(cuCtxDestroy, ctx);
    timeline_wait(timeline_context_end(ctx));
    destroy(ctx);
    if (current == ctx)
        cuCtxPopCurrent(NULL);
    return SUCCEED();
}

void context_wait(CUcontext context)
{
    timeline_wait(timeline_context_end(context));
    announce_unstable(SANITIZER_CB_DOMAIN_SYNCHRONIZE,
                      SANITIZER_CBID_SYNCHRONIZE_CONTEXT_SYNCHRONIZED, context);
}

CUresult cuCtxSynchronize(void)
{
    struct traced_call call = {.id = CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize,
                               .data.functionName = "cuCtxSynchronize"};
    trace_enter(&call, NULL);
    context_wait(current);
    return SUCCEED();
}

CUresult cuProfilerStart(void)
{
    struct traced_call call = {.id = CUPTI_DRIVER_TRACE_CBID_cuProfilerStart,
                               .data.functionName = "cuProfilerStart"};
    trace_enter(&call, NULL);
    return SUCCEED();
}

CUresult cuProfilerStop(void)
{
    struct traced_call call = {.id = CUPTI_DRIVER_TRACE_CBID_cuProfilerStop,
                               .data.functionName = "cuProfilerStop"};
    trace_enter(&call, NULL);
    return SUCCEED();
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    TRACE(cuStreamCreate, phStream, Flags);
    *phStream = allocate_or_abort(sizeof **phStream);
    (*phStream)->context = current;
    (*phStream)->non_blocking = Flags & CU_STREAM_NON_BLOCKING;
    announce_unstable(SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_STREAM_CREATED,
                      current);
    return SUCCEED();
}

CUresult cuStreamDestroy(CUstream hStream)
{
    TRACE(cuStreamDestroy, hStream);
    free(hStream);
    return SUCCEED();
}

CUstream stream_of_thread(void)
{
    static _Thread_local struct CUstream_st own;
    return &own;
}

void stream_wait(CUstream stream)
{
    timeline_wait(timeline_stream_end(stream));
    announce_unstable(SANITIZER_CB_DOMAIN_SYNCHRONIZE,
                      SANITIZER_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED, current);
}
