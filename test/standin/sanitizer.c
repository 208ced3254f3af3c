/* The stand-in Sanitizer API's subscription. */
#include "test/standin/driver.h"

#include <stdlib.h>

static Sanitizer_CallbackFunc subscriber_function;
static void *subscriber_data;

static void deliver(uint32_t domain, uint32_t id, const void *data)
{
    if (domain != SANITIZER_CB_DOMAIN_DRIVER_API || !standin_option("no_driver_api"))
        subscriber_function(subscriber_data, domain, id, data);
}

SanitizerResult sanitizerSubscribe(Sanitizer_SubscriberHandle *subscriber,
                                   Sanitizer_CallbackFunc callback, void *userdata)
{
    if (subscriber_function || standin_option("rival"))
        return SANITIZER_ERROR_MAX_LIMIT_REACHED;
    subscriber_function = callback;
    subscriber_data = userdata;
    *subscriber = (Sanitizer_SubscriberHandle)&subscriber_data;
    return SANITIZER_SUCCESS;
}

/* A subscription after CUDA's start succeeds, and gets nothing. */
SanitizerResult sanitizerEnableAllDomains(uint32_t enable, Sanitizer_SubscriberHandle subscriber)
{
    if (subscriber != (Sanitizer_SubscriberHandle)&subscriber_data)
        abort();
    if (!standin_has_started() && !standin_option("silent"))
        standin_attach_sanitizer(enable ? deliver : NULL);
    return SANITIZER_SUCCESS;
}
