/* Subscribes to CUPTI, and passes its callbacks on from the threads that make the calls. */
#include "lib/source/cupti/subscriber.h"

#include "lib/runtime/loader.h"
#include "lib/runtime/settings.h"
#include "lib/runtime/trace_join.h"
#include "lib/runtime/warn.h"
#include "lib/source/cuda/calls.h"
#include "lib/source/cuda/contexts.h"
#include "lib/source/cupti/activity.h"
#include "lib/source/cupti/flush.h"
#include "lib/source/cupti/graph_nodes.h"
#include "lib/source/cupti/unified_memory.h"

#include <errno.h>
#include <stdlib.h>

static void report_failure(const char *consequence, const struct cct_error *error)
{
    warn_line("%s: %s", consequence, error->text);
    process_record_failure(error->text);
}

static const char *callback_name(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const char *name = NULL;
    return cupti.GetCallbackName(domain, id, &name) == CUPTI_SUCCESS ? name : NULL;
}

/* Readers find the program's own call among its frames by these names. */
static void store_runtime_names(struct process *process)
{
    char *names = calloc(MAX_CALLBACK_ID, MAX_API_NAME);
    char *end = names;
    for (CUpti_CallbackId id = 1; names && id < MAX_CALLBACK_ID; id++) {
        const char *name = callback_name(CUPTI_CB_DOMAIN_RUNTIME_API, id);
        if (!name)
            continue;
        api_name(end, name);
        end = stpcpy(end + strlen(end), " ");
    }
    if (names)
        cct_writer_property(&process->writer, "cuda_api", names);
    free(names);
}

static void on_first_call(void)
{
    int saved_errno = errno;
    struct process *process = process_start();
    if (process)
        store_runtime_names(process);
    struct cct_error error;
    if (settings()->unified_memory && !unified_memory_enable(&error))
        report_failure("unified memory will not be recorded", &error);
    flush_start();
    errno = saved_errno;
}

static void learn_device(CUcontext context)
{
    uint32_t device;
    if (context && !context_device(context) && cupti.GetDeviceId(context, &device) == CUPTI_SUCCESS)
        context_learn(context, device + 1);
}

static enum correlation_mode mode_of(const struct call_details *details)
{
    if (details->expands)
        return RECORDS_ARE_OPERATIONS;
    return details->is_batch ? RECORDS_TIME_ITS_PARTS : RECORDS_TIME_THE_CALL;
}

static bool has_records(const struct driver_call *call)
{
    return call->role == CALL_OPERATES && (call->expands || cct_kind_is_timed(call->kind));
}

/* The id is published at entry, since a record may arrive before the call returns. */
static void enter(const struct origin *origin, const struct driver_call *call,
                  const CUpti_CallbackData *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, on_first_call);
    learn_device(data->context);
    struct call_entry entry = {call, data->functionParams, data->symbolName, data->context, 0};
    struct open_call *open = call_enter(origin, &entry);
    if (tracing && open && has_records(call)) {
        open->traced = trace_call_begins(open->tally, open->start_ns);
        trace_join_publish(data->correlationId, open->traced);
    }
    if (!open)
        correlation_publish(&activity_correlation, data->correlationId, NULL,
                            RECORDS_TIME_THE_CALL);
    else if (has_records(call))
        correlation_publish(&activity_correlation, data->correlationId, open->tally,
                            mode_of(&open->details));
}

/* A node made inside a launch, copy, fill or allocation means that its stream is being captured. */
static void on_node_created(const CUpti_GraphData *graph)
{
    struct open_call *open = call_innermost();
    if (!open || open->call->role != CALL_OPERATES || open->call->kind == CCT_GRAPH)
        return;
    open->captured = open->call->kind != CCT_GRAPH_NODE;
    if (graph && open->context && open->context != PAUSED_CONTEXT)
        graph_node_created(graph->node, open);
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    const CUpti_GraphData *graph = resource->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        flush_before_teardown();
        call_destroys_context(resource->context);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) {
        on_node_created(graph);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED && graph) {
        graph_node_cloned(graph->node, graph->originalNode);
    }
}

static void receive(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const void *payload)
{
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) {
        /* The earliest moment allowed. The first call tries again, and reports a failure. */
        if (settings()->unified_memory)
            unified_memory_enable(&(struct cct_error){""});
    } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        on_resource(id, payload);
    }
    const struct driver_call *call = driver_call(id, NULL);
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || call->role == CALL_IGNORED)
        return;
    const CUpti_CallbackData *data = payload;
    if (data->callbackSite == CUPTI_API_ENTER) {
        struct origin origin = ORIGIN_OF_CALLER();
        enter(&origin, call, data);
    } else {
        CUresult result = *(const CUresult *)data->functionReturnValue;
        call_leave(call, data->functionParams, data->context, result);
        if (result == CUDA_SUCCESS && has_records(call))
            flush_expect_records();
    }
}

static bool enable(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                   CUpti_CallbackId id, struct cct_error *error)
{
    return cupti_succeeded(cupti.EnableCallback(1, subscriber, domain, id), "cuptiEnableCallback",
                           error);
}

/*
 * Asks for single callbacks, since whole domains cost time on every launch. Goes on after a
 * refusal, so that one retired id does not cost the rest.
 */
static bool enable_callbacks(CUpti_SubscriberHandle subscriber, struct cct_error *error)
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED};
    bool all = true;
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++)
        all &= enable(subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i], error);
    for (CUpti_CallbackId id = 1; id < MAX_CALLBACK_ID; id++) {
        if (driver_call(id, callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id))->role != CALL_IGNORED)
            all &= enable(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id, error);
    }
    return all;
}

void cupti_start(void)
{
    struct cct_error error;
    CUpti_SubscriberHandle subscriber;
    if (!cupti_load(&error) || !cupti_subscribe(&subscriber, receive, &error)) {
        report_failure("CUDA calls will not be recorded", &error);
        return;
    }
    loader_adopt_driver("libcuda.so.1");
    loader_adopt_driver(cupti.path);
    if (!enable_callbacks(subscriber, &error))
        report_failure("some CUDA calls will not be recorded", &error);
    if (!activity_enable(&error))
        report_failure("CUDA operations will have no device times", &error);
}
