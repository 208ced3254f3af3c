/* The CUPTI library, found and loaded at run time. */
#ifndef CUPTI_LIBRARY_H
#define CUPTI_LIBRARY_H

#include "cct/error.h"

#include <cupti.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(GetVersion)                                                                                  \
    X(GetResultString)                                                                             \
    X(GetCallbackName)                                                                             \
    X(GetDeviceId)                                                                                 \
    X(GetGraphNodeId)                                                                              \
    X(Subscribe)                                                                                   \
    X(EnableCallback)                                                                              \
    X(ActivityRegisterTimestampCallback)                                                           \
    X(ActivityRegisterCallbacks)                                                                   \
    X(ActivityConfigureUnifiedMemoryCounter)                                                       \
    X(ActivityEnable)                                                                              \
    X(ActivityGetNextRecord)                                                                       \
    X(ActivityGetNumDroppedRecords)                                                                \
    X(ActivityFlushAll)

struct cupti_library {
#define DECLARE(name) __typeof__(cupti##name) *(name);
    CUPTI_FUNCTIONS(DECLARE)
#undef DECLARE
#if CUDA_VERSION >= 13000
    /* NULL in an older library. */
    __typeof__(cuptiSubscribe_v2) *Subscribe_v2;
#endif
    /* The file that was loaded. */
    const char *path;
};

extern struct cupti_library cupti;

/* Fills `cupti`. Calls nothing in the library, which may crash without a driver. Never unloads. */
bool cupti_load(struct cct_error *error);

bool cupti_subscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                     struct cct_error *error);

/* True for CUPTI_SUCCESS; otherwise explains that `step` failed. */
bool cupti_succeeded(CUptiResult result, const char *step, struct cct_error *error);

#endif
