/* Passes CUPTI's callbacks on from the threads that make the calls. */
#include "lib/source/cupti/subscriber.h"

#include "cct/base/keep.h"
#include "lib/common/cuda/cupti_subscription.h"
#include "lib/runtime/events/failure.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/thread/start.h"
#include "lib/source/cuda/calls.h"
#include "lib/source/cuda/contexts.h"
#include "lib/source/cuda/launch.h"
#include "lib/source/cupti/activity.h"
#include "lib/source/cupti/buffer_limit.h"
#include "lib/source/cupti/flush.h"
#include "lib/source/cupti/graph_calls.h"
#include "lib/source/cupti/submissions.h"
#include "lib/source/cupti/unified_memory.h"

#include <stdlib.h>

/* CUPTI 12.1 has no state domain, and refuses it. */
#define STATE_DOMAIN ((CUpti_CallbackDomain)6)
#define STATE_FATAL_ERROR 1

enum {
    /* A queue holds about this many, so a path that has had more without waiting is short. */
    UNTIMED_CALLS = 1024
};

struct state_data {
    CUptiResult result;
    const char *message;
};

_Atomic bool subscriber_has_failed;
/* Spares each launch a call of pthread_once. */
static _Atomic bool has_had_call;

static const char *callback_name(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const char *name = NULL;
    return cupti.GetCallbackName(domain, id, &name) == CUPTI_SUCCESS ? name : NULL;
}

/* Readers find the program's own call among its frames by these names. */
static void store_runtime_names(struct cct_writer *writer)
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
        cct_writer_property(writer, "cuda_api", names);
    free(names);
}

static bool wants_unified_memory(void)
{
    return settings()->unified_memory && activity_is_on;
}

void subscriber_start_unified_memory(void)
{
    struct cct_error error;
    if (wants_unified_memory() && !unified_memory_enable(&error))
        failure_report("unified memory will not be recorded", &error);
}

__attribute__((cold)) static void on_first_call(void)
{
    KEEP_ERRNO;
    struct cct_writer *writer = process_start();
    if (writer)
        store_runtime_names(writer);
    subscriber_start_unified_memory();
    flush_start();
    has_had_call = true;
}

static uint32_t device_of(CUcontext context)
{
    uint32_t known = context_device(context);
    uint32_t index;
    if (known || !context || cupti.GetDeviceId(context, &index) != CUPTI_SUCCESS)
        return known;
    context_learn(context, index + 1);
    return context_device(context);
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

/* Keeps long work, and work on a new path, from filling a buffer that is meant for short. */
HOT void limit_buffers(struct open_call *open)
{
    const struct cct_row *row = open->record.row->stored;
    bool is_graph = open->call->kind == CCT_GRAPH;
    uint64_t ns = is_graph ? activity_graph_work_ns : (uint64_t)row->slots[CCT_SLOT_DEVICE_NS];
    uint64_t count = is_graph ? ns != 0 : (uint64_t)row->slots[CCT_SLOT_TIMED];
    /* Many fills never have a record. */
    if (count == 0 && row->slots[CCT_SLOT_COUNT] < UNTIMED_CALLS &&
        open->call->kind != CCT_MEMSET) {
        ns = BUFFER_SPAN_NS;
        count = 1;
    }
    if (count && buffer_limit_is_exceeded(ns, count) && buffer_limit_lower(ns / count)) {
        flush_newest_buffer();
        open->record.start_ns = driver_call_now_ns();
    }
}

/* The id is published at entry, since a record may arrive before the call returns. */
HOT void await_records(struct open_call *open, uint32_t id)
{
    if (!open) {
        correlation_publish(&activity_calls.rows, id, NULL, RECORDS_TIME_THE_CALL, 0);
        return;
    }
    if (open->record.row)
        limit_buffers(open);
    open->correlation_id = id;
    submissions_note(this_thread, open->record.start_ns);
    device_work_await(&activity_calls, id, &open->record, mode_of(&open->details));
}

static void enter(const struct origin *origin, const struct driver_call *call,
                  const CUpti_CallbackData *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load_explicit(&has_had_call, memory_order_acquire))
        pthread_once(&once, on_first_call);
    struct call_entry entry = {call,          data->functionParams,     data->symbolName,
                               data->context, device_of(data->context), .traits = 0};
    if (call->role == CALL_TEARS_DOWN)
        flush_in_callback();
    struct open_call *open = driver_call_enter(origin, &entry);
    if (!open || has_records(call))
        await_records(open, data->correlationId);
}

static void leave(const struct driver_call *call, const CUpti_CallbackData *data)
{
    CUresult result = *(const CUresult *)data->functionReturnValue;
    const struct open_call *open = driver_call_innermost();
    bool has_work = call->kind == CCT_KERNEL || (call->kind == CCT_GRAPH && activity_graph_work_ns);
    uint64_t launched_ns = open && has_work && !open->captured ? open->record.start_ns : 0;
    bool has_submitted = has_records(call);
    if (open && open->loads_module)
        correlation_postpone(&activity_calls.rows, data->correlationId, cct_now_ns());
    if (open && has_submitted)
        submissions_note(this_thread, 0);
    driver_call_leave(call, data->functionParams, data->context, result);
    if (result == CUDA_SUCCESS && has_submitted)
        flush_expect_records(launched_ns);
    /* The work that a context had under way has finished by now. */
    if (call->role == CALL_TEARS_DOWN)
        flush_in_callback();
}

/* The launch's record may arrive before the call returns, and must not count the load as queued. */
static void on_module_load(void)
{
    driver_loads_module();
    const struct open_call *open = driver_call_innermost();
    if (open && open->loads_module)
        correlation_postpone(&activity_calls.rows, open->correlation_id, cct_now_ns());
}

__attribute__((cold)) static void on_resource(CUpti_CallbackId id,
                                              const CUpti_ResourceData *resource)
{
    /* The earliest moment allowed. The first call tries again, and reports a failure. */
    if (id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED && wants_unified_memory())
        unified_memory_enable(&(struct cct_error){""});
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        driver_destroys_context(resource->context);
    else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        on_module_load();
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED)
        graph_call_created_node(resource->resourceDescriptor);
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
        graph_call_cloned_node(resource->resourceDescriptor);
}

__attribute__((cold)) static void on_fatal_error(const struct state_data *state)
{
    if (atomic_exchange(&subscriber_has_failed, true))
        return;
    activity_is_on = false;
    failure_report_gap("all CUDA calls are missing: CUPTI shut itself down with error %d (%s)",
                       (int)state->result, state->message ? state->message : "no message");
}

__attribute__((noinline)) static void receive(const struct origin *origin,
                                              CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                              const void *payload)
{
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, payload);
    else if (domain == STATE_DOMAIN && id == STATE_FATAL_ERROR)
        on_fatal_error(payload);
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API)
        return;
    const CUpti_CallbackData *data = payload;
    const struct driver_call *call = driver_call(id, NULL);
    if ((call->role == CALL_IGNORED || call->kind == CCT_GRAPH_NODE || call->kind == CCT_GRAPH) &&
        graph_call_is_followed(id))
        graph_call_follow(id, data);
    if (call->role == CALL_IGNORED)
        return;
    if (data->callbackSite == CUPTI_API_ENTER)
        enter(origin, call, data);
    else
        leave(call, data);
}

/* These two give false if the launch needs more than the short way. */
HOT bool enter_launch(const struct origin *origin, const struct driver_call *call,
                      const CUpti_CallbackData *data)
{
    uint32_t device = context_device(data->context);
    if (!device || !data->symbolName || !atomic_load_explicit(&has_had_call, memory_order_acquire))
        return false;
    await_records(driver_launch_enter(origin, call, data->symbolName, device), data->correlationId);
    return true;
}

HOT bool leave_launch(const struct driver_call *call, const CUpti_CallbackData *data)
{
    struct open_call *open = driver_call_innermost();
    if (!open || open->call != call || !driver_launch_is_plain(open) ||
        *(const CUresult *)data->functionReturnValue != CUDA_SUCCESS)
        return false;
    uint64_t launched_ns = open->record.start_ns;
    submissions_note(this_thread, 0);
    driver_launch_leave(open);
    flush_expect_records(launched_ns);
    return true;
}

void subscriber_receive(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *payload)
{
    (void)unused;
    struct origin origin = ORIGIN_OF_CALLER();
    const CUpti_CallbackData *data = payload;
    const struct driver_call *launch =
        domain == CUPTI_CB_DOMAIN_DRIVER_API ? driver_launch(id) : NULL;
    if (launch && (data->callbackSite == CUPTI_API_ENTER ? enter_launch(&origin, launch, data)
                                                         : leave_launch(launch, data)))
        return;
    receive(&origin, domain, id, payload);
}

static bool enable(CUpti_CallbackDomain domain, CUpti_CallbackId id, struct cct_error *error)
{
    return cupti_succeeded(cupti.EnableCallback(1, subscription.handle, domain, id),
                           "cuptiEnableCallback", error);
}

/*
 * Asks for single callbacks, since whole domains cost time on every launch. Goes on after a
 * refusal, so that one retired id does not cost the rest.
 */
bool subscriber_enable(struct cct_error *error)
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED};
    cupti.EnableCallback(1, subscription.handle, STATE_DOMAIN, STATE_FATAL_ERROR);
    bool all = true;
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++)
        all &= enable(CUPTI_CB_DOMAIN_RESOURCE, resources[i], error);
    for (CUpti_CallbackId id = 1; id < MAX_CALLBACK_ID; id++) {
        if (driver_call(id, callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id))->role != CALL_IGNORED ||
            graph_call_is_followed(id))
            all &= enable(CUPTI_CB_DOMAIN_DRIVER_API, id, error);
    }
    return all;
}
