/* The CUPTI library, found and loaded at run time. */
#ifndef COMMON_CUDA_CUPTI_H
#define COMMON_CUDA_CUPTI_H

#include "cct/base/error.h"

#include <cupti.h>
#include <limits.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(GetVersion)                                                                                  \
    X(GetResultString)                                                                             \
    X(GetCallbackName)                                                                             \
    X(GetDeviceId)                                                                                 \
    X(GetGraphId)                                                                                  \
    X(GetGraphNodeId)                                                                              \
    X(Subscribe)                                                                                   \
    X(Unsubscribe)                                                                                 \
    X(Finalize)                                                                                    \
    X(EnableCallback)                                                                              \
    X(ActivityRegisterTimestampCallback)                                                           \
    X(ActivityRegisterCallbacks)                                                                   \
    X(ActivityConfigureUnifiedMemoryCounter)                                                       \
    X(ActivityEnable)                                                                              \
    X(ActivityDisable)                                                                             \
    X(ActivityGetNextRecord)                                                                       \
    X(ActivityGetNumDroppedRecords)                                                                \
    X(ActivityFlushAll)

/* What cuptiGetVersion gives. */
enum {
    CUPTI_12_8 = 26,
    CUPTI_13_0 = 130000,
    CUPTI_13_2 = 130200,
    CUPTI_13_3 = 130300,
};

#define CUPTI_13_0_FAULT                                                                           \
    "CUPTI 13.0.48 may crash when it hands over records; install 13.0.85 or later"

/* CUpti_SubscriberParams of CUDA 13.3. Earlier libraries refuse it unless `size` ends at `shares`.
 */
struct subscriber_parameters {
    size_t size;
    const char *name;
    char *rival;
    size_t rival_size;
    uint8_t shares;
    uint8_t padding[7];
};

typedef void request_function_v2(uint8_t **buffer, size_t *size, size_t *max_records, void *info);
typedef void complete_function_v2(uint8_t *buffer, size_t size, size_t used, void *info);

struct cupti_library {
#define DECLARE(name) __typeof__(cupti##name) *(name);
    CUPTI_FUNCTIONS(DECLARE)
#undef DECLARE
    /* These may be newer than our headers, and are NULL in an older library. */
    CUptiResult (*Subscribe_v2)(CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *,
                                struct subscriber_parameters *);
    CUptiResult (*ActivityRegisterCallbacks_v2)(CUpti_SubscriberHandle, request_function_v2 *,
                                                complete_function_v2 *);
    CUptiResult (*ActivityEnable_v2)(CUpti_SubscriberHandle, CUpti_ActivityKind, void *);
    CUptiResult (*ActivityDisable_v2)(CUpti_SubscriberHandle, CUpti_ActivityKind, void *);
    CUptiResult (*ActivityGetNextRecord_v2)(CUpti_SubscriberHandle, uint8_t *, size_t,
                                            CUpti_Activity **);
    CUptiResult (*ActivityGetNumDroppedRecords_v2)(CUpti_SubscriberHandle, CUcontext, uint32_t,
                                                   size_t *);
    void *handle;
    char path[PATH_MAX];
};

extern struct cupti_library cupti;

/*
 * Fills `cupti` from a release that the loaded driver supports. Calls nothing in the library, which
 * may crash without a driver. Never unloads.
 */
bool cupti_load(struct cct_error *error);

uint32_t cupti_version(void);

/* True for CUPTI_SUCCESS; otherwise explains that `step` failed. */
bool cupti_succeeded(CUptiResult result, const char *step, struct cct_error *error);

#endif
