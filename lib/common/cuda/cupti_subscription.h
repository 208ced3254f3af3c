/*
 * Our subscription to CUPTI. It is exclusive and uses the first activity API, or else it is shared
 * and uses the second: a process cannot mix the two.
 */
#ifndef COMMON_CUDA_CUPTI_SUBSCRIPTION_H
#define COMMON_CUDA_CUPTI_SUBSCRIPTION_H

#include "lib/common/cuda/cupti.h"

enum subscription_result {
    SUBSCRIBED,
    SUBSCRIPTION_TAKEN,
    SUBSCRIPTION_LACKS_DEVICE,
    SUBSCRIPTION_FAILED,
};

struct subscription {
    CUpti_SubscriberHandle handle;
    _Atomic bool shared;
};

extern struct subscription subscription;

/* Whether the loaded library and the driver allow multiple subscribers. */
bool subscription_can_share(void);

/* Explains any other result than SUBSCRIBED in `error`. */
enum subscription_result subscription_begin(CUpti_CallbackFunc callback, bool shared,
                                            struct cct_error *error);

/* Call once for each subscription, and always with the same functions. */
CUptiResult subscription_register(CUpti_BuffersCallbackRequestFunc request,
                                  CUpti_BuffersCallbackCompleteFunc complete);
CUptiResult subscription_enable(CUpti_ActivityKind kind);
CUptiResult subscription_disable(CUpti_ActivityKind kind);

/* As cuptiActivityGetNextRecord. */
static inline bool subscription_next_record(uint8_t *buffer, size_t used, CUpti_Activity **record)
{
    return (subscription.shared
                ? cupti.ActivityGetNextRecord_v2(subscription.handle, buffer, used, record)
                : cupti.ActivityGetNextRecord(buffer, used, record)) == CUPTI_SUCCESS;
}

/* Takes unfinished records too, unless CUPTI is shared: any flush is one of all its subscribers. */
static inline void subscription_flush_for_good(void)
{
    cupti.ActivityFlushAll(subscription.shared ? 0 : CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

/* How many records were dropped since the last call. */
size_t subscription_take_dropped(CUcontext context, uint32_t stream);

#endif
