/* Calls CUPTI in the form that the subscription requires. */
#include "lib/common/cuda/cupti_subscription.h"

#include "lib/common/cuda/driver.h"

#include <stddef.h>

struct subscription subscription;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;

bool subscription_can_share(void)
{
    return cupti_version() >= CUPTI_13_3 && driver_version() >= 13030 && cupti.Subscribe_v2 &&
           cupti.ActivityRegisterCallbacks_v2 && cupti.ActivityEnable_v2 &&
           cupti.ActivityDisable_v2 && cupti.ActivityGetNextRecord_v2 &&
           cupti.ActivityGetNumDroppedRecords_v2;
}

/* Only the second form names a rival, but where there are two APIs it belongs to the second. */
static CUptiResult subscribe(CUpti_CallbackFunc callback, bool shared,
                             struct subscriber_parameters *parameters)
{
    if (!shared && (!cupti.Subscribe_v2 || cupti_version() >= CUPTI_13_2))
        return cupti.Subscribe(&subscription.handle, callback, NULL);
    parameters->size = shared ? sizeof *parameters : offsetof(struct subscriber_parameters, shares);
    return cupti.Subscribe_v2(&subscription.handle, callback, NULL, parameters);
}

enum subscription_result subscription_begin(CUpti_CallbackFunc callback, bool shared,
                                            struct cct_error *error)
{
    char rival[128] = "";
    struct subscriber_parameters parameters = {
        .name = PACKAGE_NAME, .rival = rival, .rival_size = sizeof rival - 1, .shares = shared};
    subscription.shared = shared;
    CUptiResult result = subscribe(callback, shared, &parameters);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        cct_fail(error, "another tool (%s) holds CUPTI's one subscription; run without it",
                 rival[0] ? rival : "such as Nsight, cuda-gdb or torch.profiler");
        return SUBSCRIPTION_TAKEN;
    }
    /* These are what CUDA 12 and 13 give when the driver cannot start. */
    if ((result == CUPTI_ERROR_NOT_INITIALIZED || result == CUPTI_ERROR_UNKNOWN) &&
        driver_lacks_devices()) {
        cct_fail(error, "no device: this process can reach no GPU, so %s cannot start", cupti.path);
        return SUBSCRIPTION_LACKS_DEVICE;
    }
    return cupti_succeeded(result, "cuptiSubscribe", error) ? SUBSCRIBED : SUBSCRIPTION_FAILED;
}

static void request_v2(uint8_t **buffer, size_t *size, size_t *max_records, void *info)
{
    (void)info;
    request_buffer(buffer, size, max_records);
}

static void complete_v2(uint8_t *buffer, size_t size, size_t used, void *info)
{
    (void)info;
    complete_buffer(NULL, 0, buffer, size, used);
}

CUptiResult subscription_register(CUpti_BuffersCallbackRequestFunc request,
                                  CUpti_BuffersCallbackCompleteFunc complete)
{
    if (!subscription.shared)
        return cupti.ActivityRegisterCallbacks(request, complete);
    request_buffer = request;
    complete_buffer = complete;
    return cupti.ActivityRegisterCallbacks_v2(subscription.handle, request_v2, complete_v2);
}

CUptiResult subscription_enable(CUpti_ActivityKind kind)
{
    return subscription.shared ? cupti.ActivityEnable_v2(subscription.handle, kind, NULL)
                               : cupti.ActivityEnable(kind);
}

CUptiResult subscription_disable(CUpti_ActivityKind kind)
{
    return subscription.shared ? cupti.ActivityDisable_v2(subscription.handle, kind, NULL)
                               : cupti.ActivityDisable(kind);
}

size_t subscription_take_dropped(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;
    CUptiResult result =
        subscription.shared
            ? cupti.ActivityGetNumDroppedRecords_v2(subscription.handle, context, stream, &dropped)
            : cupti.ActivityGetNumDroppedRecords(context, stream, &dropped);
    return result == CUPTI_SUCCESS ? dropped : 0;
}
