/* The calls of CUPTI 13.3 for multiple subscribers, under names that no header's clash with. */
#ifndef STANDIN_CUPTI_SHARING_H
#define STANDIN_CUPTI_SHARING_H

#include <cupti.h>

struct subscriber_params {
    size_t size;
    const char *name;
    char *old_name;
    size_t old_name_size;
    uint8_t allows_multiple;
    uint8_t padding[7];
};

typedef void request_function_v2(uint8_t **buffer, size_t *size, size_t *max_records, void *info);
typedef void complete_function_v2(uint8_t *buffer, size_t size, size_t used, void *info);

CUptiResult subscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                         void *data, struct subscriber_params *params) __asm__("cuptiSubscribe_v2");
CUptiResult
register_v2(CUpti_SubscriberHandle subscriber, request_function_v2 *request,
            complete_function_v2 *complete) __asm__("cuptiActivityRegisterCallbacks_v2");
CUptiResult enable_v2(CUpti_SubscriberHandle subscriber, CUpti_ActivityKind kind,
                      void *config) __asm__("cuptiActivityEnable_v2");
CUptiResult disable_v2(CUpti_SubscriberHandle subscriber, CUpti_ActivityKind kind,
                       void *config) __asm__("cuptiActivityDisable_v2");
CUptiResult next_record_v2(CUpti_SubscriberHandle subscriber, uint8_t *buffer, size_t used,
                           CUpti_Activity **record) __asm__("cuptiActivityGetNextRecord_v2");
CUptiResult dropped_v2(CUpti_SubscriberHandle subscriber, CUcontext context, uint32_t stream,
                       size_t *dropped) __asm__("cuptiActivityGetNumDroppedRecords_v2");

#endif
