/* Logs CUPTI's callbacks and records, or as the empty subscriber asks for them and drops them. */
#include "test/gpu/probe.h"

#include "lib/common/cuda/cupti_subscription.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    BUFFER_SIZE = 1024 * 1024,
    LAST_ID = 2048,
};

static bool empty;

static void log_record(const CUpti_Activity *record)
{
    const CUpti_ActivityKernel9 *kernel = (const void *)record;
    const CUpti_ActivityMemcpy5 *copy = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;
    const CUpti_ActivityFunction *function = (const void *)record;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        probe_log("record kernel id=%u context=%u node=%" PRIx64 " start=%" PRIu64 " end=%" PRIu64
                  " name=%p %s",
                  kernel->correlationId, kernel->contextId, kernel->graphNodeId, kernel->start,
                  kernel->end, (const void *)kernel->name, kernel->name);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        probe_log("record copy id=%u runtime_id=%u node=%" PRIx64
                  " kind=%u from=%u to=%u bytes=%" PRIu64,
                  copy->correlationId, copy->runtimeCorrelationId, copy->graphNodeId,
                  copy->copyKind, copy->srcKind, copy->dstKind, copy->bytes);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        probe_log("record fill id=%u node=%" PRIx64 " bytes=%" PRIu64, fill->correlationId,
                  fill->graphNodeId, fill->bytes);
    else if (record->kind == CUPTI_ACTIVITY_KIND_FUNCTION)
        probe_log("record function id=%u context=%u module=%u index=%u name=%p %s", function->id,
                  function->contextId, function->moduleId, function->functionIndex,
                  (const void *)function->name, function->name);
    else
        probe_log("record kind=%d", record->kind);
}

static void supply_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *max_records = 0;
}

static void receive_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                           size_t used)
{
    (void)context, (void)stream, (void)size;
    CUpti_Activity *record = NULL;
    while (!empty && used && cupti.ActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
        log_record(record);
    free(buffer);
}

static void flush_at_exit(void)
{
    probe_log("exit: forced flush");
    probe_log("exit: it gave %d", cupti.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

static void watch_exit(void)
{
    atexit(flush_at_exit);
}

static void log_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    uint64_t node = 0;
    uint64_t original = 0;
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED || id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
        const CUpti_GraphData *graph = resource->resourceDescriptor;
        cupti.GetGraphNodeId(graph->node, &node);
        if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
            cupti.GetGraphNodeId(graph->originalNode, &original);
    }
    probe_log("cupti resource %u node=%" PRIx64 " original=%" PRIx64, id, node, original);
}

static void receive(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const void *payload)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)unused;
    if (empty)
        return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        log_resource(id, payload);
        return;
    }
    const CUpti_CallbackData *call = payload;
    pthread_once(&once, watch_exit);
    probe_log("cupti %s %s %u %s id=%u",
              domain == CUPTI_CB_DOMAIN_DRIVER_API ? "driver" : "runtime",
              call->callbackSite == CUPTI_API_ENTER ? "enter" : "exit", id, call->functionName,
              call->correlationId);
}

static void enable_callbacks(CUpti_SubscriberHandle subscriber)
{
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                         CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
    for (CUpti_CallbackId id = 1; !empty && id < LAST_ID; id++) {
        cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
        cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, id);
        if (id != CUPTI_CBID_RESOURCE_MODULE_PROFILED)
            cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
    }
}

void probe_cupti(void)
{
    struct cct_error error;
    empty = probe_wants("empty");
    if (!cupti_load(&error) || subscription_begin(receive, false, &error) != SUBSCRIBED) {
        probe_log("cupti: %s", error.text);
        /* Going on would time a run with no subscriber. */
        if (empty)
            exit(EXIT_FAILURE);
        return;
    }
    enable_callbacks(subscription.handle);
    cupti.ActivityRegisterCallbacks(supply_buffer, receive_buffer);
    cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY);
    cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET);
    if (!empty)
        probe_log("cupti: enabling function records gave %d",
                  cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_FUNCTION));
}
