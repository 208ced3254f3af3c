/* The stand-in CUPTI's subscription, and what it leaves to the real library. */
#include "test/standin/cupti_activity.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static CUpti_CallbackFunc subscriber_function;
static void *subscriber_data;
static bool enabled[CUPTI_CB_DOMAIN_SIZE][CUPTI_DRIVER_TRACE_CBID_SIZE];

/* Only functions that work without a driver may be taken from it. */
static void *real(const char *name)
{
    static void *_Atomic library;
    if (!library)
        library = dlopen(REAL_CUPTI, RTLD_LAZY | RTLD_LOCAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "stand-in CUPTI: %s\n", dlerror());
        abort();
    }
    return function;
}

/* Looked up once, since the real functions do not need the loader's lock. */
#define FORWARD(name, ...)                                                                         \
    static __typeof__(name) *_Atomic function;                                                     \
    if (!function)                                                                                 \
        function = (__typeof__(name) *)real(#name);                                                \
    return function(__VA_ARGS__)

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    FORWARD(cuptiGetResultString, result, str);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    FORWARD(cuptiGetCallbackName, domain, cbid, name);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    FORWARD(cuptiActivityGetNextRecord, buffer, validBufferSizeBytes, record);
}

CUpti_CallbackFunc standin_subscriber(void)
{
    return subscriber_function;
}

static void deliver_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (enabled[domain][id])
        subscriber_function(subscriber_data, domain, id, data);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    static const struct tool tool = {deliver_callback, activity_submit, activity_finish_work};
    if (subscriber_function || standin_option("rival"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber_function = callback;
    subscriber_data = userdata;
    *subscriber = (CUpti_SubscriberHandle)enabled;
    standin_attach(&tool);
    return CUPTI_SUCCESS;
}

#if CUDA_VERSION >= 13000
CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                              void *userdata, CUpti_SubscriberParams *pParams)
{
    CUptiResult result = cuptiSubscribe(subscriber, callback, userdata);
    if (result != CUPTI_SUCCESS)
        snprintf(pParams->oldSubscriberName, pParams->oldSubscriberSize, "CUPTI for Rival");
    return result;
}
#endif

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId)
{
    *deviceId = context->device;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t *nodeId)
{
    *nodeId = node->id;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    /* That one would add a callback to every launch. */
    if (!subscriber_function ||
        (domain == CUPTI_CB_DOMAIN_RESOURCE && cbid == CUPTI_CBID_RESOURCE_MODULE_PROFILED))
        abort();
    if (subscriber != (CUpti_SubscriberHandle)enabled || cbid >= CUPTI_DRIVER_TRACE_CBID_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}
