/* The stand-in driver's start-up, its injection, and its lines to the tools. */
#include "test/standin/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const struct tool *_Atomic tool;
static sanitizer_function *_Atomic sanitizer;
static _Atomic uint32_t next_id;
static _Atomic bool started;
static _Thread_local uint32_t chosen_id;

uint64_t standin_option(const char *name)
{
    const char *options = getenv("STANDIN");
    for (const char *at = options; at && (at = strstr(at, name)); at++) {
        const char *end = at + strlen(name);
        if ((at == options || at[-1] == ' ') && strchr(" =", *end))
            return *end == '=' ? strtoull(end + 1, NULL, 10) : 1;
    }
    return 0;
}

bool standin_attach(const struct tool *attached)
{
    const struct tool *present = NULL;
    return atomic_compare_exchange_strong(&tool, &present, attached) || present == attached;
}

void standin_detach(const struct tool *attached)
{
    atomic_compare_exchange_strong(&tool, &attached, NULL);
}

void standin_attach_sanitizer(sanitizer_function *attached)
{
    sanitizer = attached;
}

bool standin_has_started(void)
{
    return started;
}

static void start(void)
{
    next_id = (uint32_t)standin_option("first_id") + 1;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (initialize && initialize() != 1)
        abort();
    started = true;
    trace_resource(CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, NULL, NULL);
    announce_resource(SANITIZER_CBID_RESOURCE_INIT_FINISHED, NULL);
    for (uint64_t i = standin_option("orphans"); i > 0; i--)
        trace_record(&(struct work){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    .id = next_id++,
                                    .function.name = "orphan",
                                    .ns = KERNEL_NS(1)});
}

CUresult cuInit(unsigned Flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return Flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void announce(uint32_t domain, uint32_t id, const void *data)
{
    if (sanitizer)
        sanitizer(domain, id, data);
}

static void announce_call(uint32_t domain, uint32_t id, const CUpti_CallbackData *data)
{
    bool has_rubbish =
        strncmp(data->functionName, "cuLaunchKernelEx", strlen("cuLaunchKernelEx")) == 0;
    Sanitizer_CallbackData call = {(Sanitizer_ApiCallbackSite)data->callbackSite,
                                   data->functionName,
                                   data->functionParams,
                                   data->functionReturnValue,
                                   has_rubbish ? "h" : data->symbolName,
                                   data->context};
    announce(domain, id, &call);
}

/* Runtime calls are numbered as they are first made, so a tool can know them only by name. */
void standin_runtime_enter(_Atomic uint32_t *id, const char *name)
{
    static _Atomic uint32_t calls;
    cuInit(0);
    if (!*id)
        *id = ++calls;
    announce_call(SANITIZER_CB_DOMAIN_RUNTIME_API, *id,
                  &(CUpti_CallbackData){.callbackSite = CUPTI_API_ENTER, .functionName = name});
    uint32_t correlation = next_id++;
    chosen_id = standin_option("shared_ids") ? correlation : 0;
}

void standin_runtime_exit(uint32_t id, const char *name)
{
    announce_call(SANITIZER_CB_DOMAIN_RUNTIME_API, id,
                  &(CUpti_CallbackData){.callbackSite = CUPTI_API_EXIT, .functionName = name});
}

void standin_choose_id(uint32_t id)
{
    chosen_id = id;
}

static void trace_call(struct traced_call *call, CUpti_ApiCallbackSite site)
{
    call->data.callbackSite = site;
    call->data.context = standin_current();
    const struct tool *attached = tool;
    if (attached)
        attached->callback(CUPTI_CB_DOMAIN_DRIVER_API, call->id, &call->data);
    announce_call(SANITIZER_CB_DOMAIN_DRIVER_API, call->id, &call->data);
}

void trace_enter(struct traced_call *call, const char *symbol)
{
    /* Outside kernel launches the real field has been seen to hold rubbish. */
    call->data.symbolName = symbol ? symbol : (const char *)1;
    if (symbol && standin_option("nameless"))
        call->data.symbolName = NULL;
    call->data.correlationData = &call->tool_data;
    call->data.correlationId = chosen_id ? chosen_id : next_id++;
    chosen_id = 0;
    trace_call(call, CUPTI_API_ENTER);
}

CUresult trace_exit(struct traced_call *call, CUresult result)
{
    call->result = result;
    call->data.functionReturnValue = &call->result;
    trace_call(call, CUPTI_API_EXIT);
    return result;
}

void trace_resource(CUpti_CallbackId id, CUcontext context, void *descriptor)
{
    CUpti_ResourceData data = {.context = context, .resourceDescriptor = descriptor};
    const struct tool *attached = tool;
    if (attached)
        attached->callback(CUPTI_CB_DOMAIN_RESOURCE, id, &data);
}

void trace_record(const struct work *work)
{
    const struct tool *attached = tool;
    if (attached)
        attached->submit(work);
}

void trace_wait(void)
{
    const struct tool *attached = tool;
    if (attached)
        attached->finish_work();
}
