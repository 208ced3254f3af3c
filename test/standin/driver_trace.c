/* The stand-in driver's start-up, its injection, and its line to CUPTI. */
#include "test/standin/standin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct tool *_Atomic tool;
static _Atomic uint32_t next_id;
static _Thread_local uint32_t runtime_id;
static char the_context;

uint64_t standin_option(const char *name)
{
    const char *options = getenv("STANDIN");
    const char *found = options ? strstr(options, name) : NULL;
    if (!found)
        return 0;
    found += strlen(name);
    return *found == '=' ? strtoull(found + 1, NULL, 10) : 1;
}

void standin_attach(const struct tool *attached)
{
    tool = attached;
}

static void start(void)
{
    next_id = (uint32_t)standin_option("first_id") + 1;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (initialize && initialize() != 1)
        abort();
    for (uint64_t i = standin_option("orphans"); tool && i > 0; i--)
        tool->submit(&(struct work){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    .id = next_id++,
                                    .kernel = "orphan",
                                    .ns = KERNEL_NS(1)});
}

CUresult cuInit(unsigned Flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return Flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

void standin_runtime_call(void)
{
    cuInit(0);
    uint32_t id = next_id++;
    runtime_id = standin_option("shared_ids") ? id : 0;
}

void trace_enter(struct traced_call *call, const char *symbol)
{
    call->data.callbackSite = CUPTI_API_ENTER;
    /* Outside kernel launches the real field has been seen to hold rubbish. */
    call->data.symbolName = symbol ? symbol : (const char *)1;
    call->data.context = (CUcontext)&the_context;
    call->data.correlationData = &call->tool_data;
    call->data.correlationId = runtime_id ? runtime_id : next_id++;
    runtime_id = 0;
    if (tool)
        tool->callback(CUPTI_CB_DOMAIN_DRIVER_API, call->id, &call->data);
}

CUresult trace_exit(struct traced_call *call, CUresult result)
{
    call->result = result;
    call->data.callbackSite = CUPTI_API_EXIT;
    call->data.functionReturnValue = &call->result;
    if (tool)
        tool->callback(CUPTI_CB_DOMAIN_DRIVER_API, call->id, &call->data);
    return result;
}

void trace_resource(CUpti_CallbackId id)
{
    CUpti_ResourceData data = {.context = (CUcontext)&the_context};
    if (tool)
        tool->callback(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

void trace_work(const struct traced_call *call, struct work work)
{
    work.id = call->data.correlationId;
    if (tool)
        tool->submit(&work);
}

void trace_wait(void)
{
    if (tool)
        tool->finish_work();
}
