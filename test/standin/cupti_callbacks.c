/* The stand-in CUPTI's subscriptions, and its hold on the driver. */
#include "test/standin/cupti_activity.h"

#include <cupti_profiler_target.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

/* These are newer than some of the headers that the stand-in is built with. */
#define STATE_DOMAIN ((CUpti_CallbackDomain)6)
#define STATE_FATAL_ERROR 1
#define TAKEN CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED

enum {
    DOMAINS = 7
};

static struct CUpti_Subscriber_st {
    _Atomic CUpti_CallbackFunc function;
    void *data;
    _Atomic bool enabled[DOMAINS][CUPTI_DRIVER_TRACE_CBID_SIZE];
} subscribers[MAX_SUBSCRIBERS];

static _Atomic enum activity_api api_in_use;
static _Atomic bool has_failed;
static _Thread_local unsigned resource_callbacks;

CUpti_CallbackFunc standin_subscriber(void)
{
    return subscribers[0].function;
}

unsigned cupti_subscriber_index(CUpti_SubscriberHandle subscriber)
{
    if (subscriber < subscribers || subscriber >= subscribers + MAX_SUBSCRIBERS ||
        !subscriber->function)
        abort();
    return (unsigned)(subscriber - subscribers);
}

bool cupti_is_in_resource_callback(void)
{
    return resource_callbacks > 0;
}

static void deliver_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    resource_callbacks += domain == CUPTI_CB_DOMAIN_RESOURCE;
    for (unsigned i = 0; i < MAX_SUBSCRIBERS; i++) {
        CUpti_CallbackFunc function = subscribers[i].function;
        if (function && subscribers[i].enabled[domain][id])
            function(subscribers[i].data, domain, id, data);
    }
    resource_callbacks -= domain == CUPTI_CB_DOMAIN_RESOURCE;
}

static const struct tool tool = {deliver_callback, activity_submit, buffers_finish_work};

CUptiResult cupti_use(enum activity_api api)
{
    if (standin_option("rival") || (api_in_use && api_in_use != api) || !standin_attach(&tool))
        return TAKEN;
    api_in_use = api;
    return CUPTI_SUCCESS;
}

static CUptiResult subscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                             void *data, bool shares)
{
    CUptiResult result = cupti_use(shares ? SECOND_API : FIRST_API);
    unsigned index = subscribers[0].function != NULL;
    if (result != CUPTI_SUCCESS || (index && !shares) || subscribers[index].function)
        return TAKEN;
    *subscriber = &subscribers[index];
    subscribers[index].data = data;
    subscribers[index].function = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    return subscribe(subscriber, callback, userdata, false);
}

#if CUDA_VERSION >= 13000
CUptiResult subscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                         void *data, struct subscriber_params *params)
{
    bool is_long = params->size > offsetof(struct subscriber_params, allows_multiple);
    bool shares = is_long && params->allows_multiple;
    if (is_long && standin_option("cupti_version") < 130300)
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (shares && standin_option("driver_version") < 13030)
        return TAKEN;
    CUptiResult result = subscribe(subscriber, callback, data, shares);
    if (result != CUPTI_SUCCESS && params->old_name)
        snprintf(params->old_name, params->old_name_size, "CUPTI for Rival");
    return result;
}
#endif

static void unsubscribe(CUpti_SubscriberHandle subscriber)
{
    subscriber->function = NULL;
    for (unsigned i = 0; i < DOMAINS * CUPTI_DRIVER_TRACE_CBID_SIZE; i++)
        subscriber->enabled[i % DOMAINS][i / DOMAINS] = false;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    unsubscribe(&subscribers[cupti_subscriber_index(subscriber)]);
    return CUPTI_SUCCESS;
}

/* There is no way back from the second API to the first. */
static void finalize(void)
{
    for (unsigned i = 0; i < MAX_SUBSCRIBERS; i++)
        unsubscribe(&subscribers[i]);
    activity_reset();
    standin_detach(&tool);
    if (api_in_use == FIRST_API)
        api_in_use = 0;
}

CUptiResult cuptiFinalize(void)
{
    if (!subscribers[0].function || !subscribers[1].function)
        finalize();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams)
{
    (void)pParams;
    return standin_attach(&tool) ? CUPTI_SUCCESS : TAKEN;
}

void cupti_fail_fatally(void)
{
    const struct {
        CUptiResult result;
        const char *message;
    } state = {CUPTI_ERROR_OUT_OF_MEMORY, "no room for a device buffer"};
    deliver_callback(STATE_DOMAIN, STATE_FATAL_ERROR, &state);
    has_failed = true;
    finalize();
}

bool cupti_has_failed(void)
{
    return has_failed;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    /* That one would add a callback to every launch. */
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && cbid == CUPTI_CBID_RESOURCE_MODULE_PROFILED)
        abort();
    if (cbid >= CUPTI_DRIVER_TRACE_CBID_SIZE ||
        (domain == STATE_DOMAIN && standin_option("no_state")))
        return CUPTI_ERROR_INVALID_PARAMETER;
    subscribers[cupti_subscriber_index(subscriber)].enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}
