/* Captures the context when a driver call is entered, and counts the call when it returns. */
#include "lib/source/cupti/callbacks.h"

#include "cct/clock.h"
#include "lib/source/cupti/activity.h"
#include "lib/source/cupti/driver_calls.h"
#include "lib/source/cupti/flush.h"

#include <stdlib.h>

static bool allocates(enum cct_kind kind)
{
    return kind == CCT_ALLOC || kind == CCT_PINNED_ALLOC;
}

static bool releases(enum cct_kind kind)
{
    return kind == CCT_FREE || kind == CCT_PINNED_FREE;
}

/* Readers find the program's own call among its frames by these names. */
static void on_first_call(void)
{
    char *names = runtime_api_names();
    if (names)
        cct_writer_property(&process_current()->writer, "cuda_api", names);
    free(names);
    flush_start();
}

static void on_entry(struct thread *thread, const struct origin *origin,
                     const struct driver_call *call, const CUpti_CallbackData *data,
                     const struct call_details *details)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, on_first_call);
    /* Anywhere else, symbolName has been seen to hold rubbish. */
    bool named = call->kind == CCT_KERNEL && !call->expands && data->context;
    struct operation operation = {details->kind, call->name, named ? data->symbolName : NULL};
    struct tally *tally = tally_at(thread, capture_context(&thread->capture, origin), &operation);
    if (call->expands || cct_kind_is_timed(details->kind))
        correlation_publish(&activity_correlation, data->correlationId, tally, call->expands);

    *data->correlationData = ++thread->newest_call;
    struct open_call *open = &thread->calls[thread->newest_call % MAX_OPEN_CALLS];
    *open = (struct open_call){
        .tally = tally,
        .id = data->correlationId,
        .bytes = details->bytes,
        .allocation_serial = releases(call->kind) ? allocation_newest_serial() : 0,
        .counts = !call->expands || call->kind == CCT_GRAPH,
        .start_ns = cct_now_ns(),
    };
}

static void enter(const struct origin *origin, const struct driver_call *call,
                  const CUpti_CallbackData *data)
{
    struct call_details details = {.kind = call->kind};
    if (call->decode && !allocates(call->kind))
        call->decode(data->functionParams, &details);
    struct thread *thread = thread_enter();
    if (!thread) {
        process_lose(CCT_LOSS_DROPPED, 1);
        correlation_publish(&activity_correlation, data->correlationId, NULL, false);
        return;
    }
    on_entry(thread, origin, call, data, &details);
    thread_leave(thread);
}

static void count_failure(const struct tally *intended, uint64_t api_ns)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    struct operation failure = {CCT_FAILED, intended->api, NULL};
    struct tally *tally = tally_at(thread, intended->context, &failure);
    if (tally)
        tally_count(tally, 0, api_ns);
    thread_leave(thread);
}

static void count_memory_call(const struct driver_call *call, const CUpti_CallbackData *data,
                              const struct open_call *open, uint64_t api_ns)
{
    struct call_details details = {0};
    call->decode(data->functionParams, &details);
    /* Releasing a null pointer does nothing, and programs do it to start CUDA. */
    if (releases(call->kind) && !details.memory.address)
        return;
    if (open->tally)
        tally_count(open->tally, details.bytes, api_ns);
    if (releases(call->kind))
        allocation_release_older(details.memory, open->allocation_serial);
    else if (open->tally)
        allocation_add(details.memory, details.bytes, open->tally);
}

static void leave(const struct driver_call *call, const CUpti_CallbackData *data)
{
    struct thread *thread = this_thread;
    if (!thread || thread->state != THREAD_IDLE)
        return;
    struct open_call *open = &thread->calls[*data->correlationData % MAX_OPEN_CALLS];
    if (!open->start_ns || open->id != data->correlationId)
        return;
    uint64_t api_ns = cct_now_ns() - open->start_ns;
    open->start_ns = 0;

    if (*(const CUresult *)data->functionReturnValue != CUDA_SUCCESS) {
        if (open->tally)
            count_failure(open->tally, api_ns);
    } else if (open->counts && call->decode && (allocates(call->kind) || releases(call->kind))) {
        count_memory_call(call, data, open, api_ns);
    } else if (open->tally) {
        cct_row_count(open->tally->row, open->tally->kind, open->counts,
                      open->counts ? open->bytes : 0, api_ns);
    }
}

static void on_resource(CUpti_CallbackId id)
{
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        flush_before_teardown();
    /* A node made inside a launch, copy or fill means that its stream is being captured. */
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED && this_thread) {
        struct open_call *open = &this_thread->calls[this_thread->newest_call % MAX_OPEN_CALLS];
        if (open->tally && open->tally->kind != CCT_GRAPH)
            open->counts = false;
    }
}

void callbacks_receive(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                       const void *data)
{
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id);
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= MAX_CALLBACK_ID || !driver_calls[id].name[0])
        return;
    if (((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER) {
        struct origin origin = ORIGIN_OF_CALLER();
        enter(&origin, &driver_calls[id], data);
    } else {
        leave(&driver_calls[id], data);
    }
}

static bool enable(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                   CUpti_CallbackId id, struct cct_error *error)
{
    return cupti_succeeded(cupti.EnableCallback(1, subscriber, domain, id), "cuptiEnableCallback",
                           error);
}

/* Goes on after a refusal, so that one retired id does not cost the rest. */
bool callbacks_enable(CUpti_SubscriberHandle subscriber, struct cct_error *error)
{
    driver_calls_classify();
    bool all = enable(subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, error);
    all &=
        enable(subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, error);
    for (CUpti_CallbackId id = 0; id < MAX_CALLBACK_ID; id++) {
        if (driver_calls[id].name[0])
            all &= enable(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id, error);
    }
    return all;
}
