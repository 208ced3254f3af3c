/* The stand-in driver's contexts, streams and events. */
#include "test/standin/driver.h"

#include <pthread.h>
#include <stdlib.h>

static struct CUctx_st contexts[DEVICES] = {{.device = 0}, {.device = 1}};
static _Thread_local CUcontext current;

CUcontext standin_context(uint32_t device)
{
    return &contexts[device];
}

CUcontext standin_current(void)
{
    return current;
}

/* A new context has memory and work of its own, with no flag that says so. */
static void create(CUcontext context)
{
    static char memory[DEVICES][256];
    struct block own = {(uintptr_t)memory[context->device], sizeof *memory,
                        CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, context->device};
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
    pthread_mutex_unlock(&lock);
    return SUCCEED();
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    current = ctx;
    return CUDA_SUCCESS;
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
    trace_wait();
    destroy(&contexts[dev]);
    return SUCCEED();
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    TRACE(cuDevicePrimaryCtxRelease, dev);
    destroy(&contexts[dev]);
    return SUCCEED();
}

CUresult cuCtxSynchronize(void)
{
    struct traced_call call = {.id = CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize,
                               .data.functionName = "cuCtxSynchronize"};
    trace_enter(&call, NULL);
    trace_wait();
    announce_unstable(SANITIZER_CB_DOMAIN_SYNCHRONIZE,
                      SANITIZER_CBID_SYNCHRONIZE_CONTEXT_SYNCHRONIZED, current);
    return SUCCEED();
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    TRACE(cuStreamCreate, phStream, Flags);
    *phStream = calloc(1, sizeof **phStream);
    announce_unstable(SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CBID_RESOURCE_STREAM_CREATED,
                      current);
    return SUCCEED();
}

CUstream stream_of_thread(void)
{
    static _Thread_local struct CUstream_st own;
    return &own;
}

void stream_wait(void)
{
    trace_wait();
    announce_unstable(SANITIZER_CB_DOMAIN_SYNCHRONIZE,
                      SANITIZER_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED, current);
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    TRACE(cuEventCreate, phEvent, Flags);
    *phEvent = calloc(1, sizeof **phEvent);
    announce_unstable(SANITIZER_CB_DOMAIN_EVENTS, SANITIZER_CBID_EVENTS_CREATED, current);
    return SUCCEED();
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    TRACE(cuEventSynchronize, hEvent);
    trace_wait();
    announce_unstable(SANITIZER_CB_DOMAIN_EVENTS, SANITIZER_CBID_EVENTS_SYNCHRONIZE, current);
    return SUCCEED();
}
