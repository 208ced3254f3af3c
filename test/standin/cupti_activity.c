/* The stand-in CUPTI's activity API, in both of its versions. */
#include "test/standin/cupti_activity.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_WITHHELD = 64
};

static _Atomic bool kind_enabled[MAX_SUBSCRIBERS][CUPTI_ACTIVITY_KIND_COUNT];
static bool counters_configured;
static struct work withheld[MAX_WITHHELD];
static _Atomic unsigned withheld_count;

static void give_to_subscribers(const struct work *work)
{
    for (unsigned i = 0; i < MAX_SUBSCRIBERS; i++) {
        if (kind_enabled[i][work->kind])
            buffers_add(i, work);
    }
}

void activity_submit(const struct work *work)
{
    static _Atomic uint64_t records;
    if (work->kind == CUPTI_ACTIVITY_KIND_FUNCTION && !standin_option("functions")) {
        if (standin_option("late_functions"))
            withheld[withheld_count++ % MAX_WITHHELD] = *work;
        return;
    }
    uint64_t serial = atomic_fetch_add_explicit(&records, 1, memory_order_relaxed) + 1;
    uint64_t stolen = standin_option("stolen");
    if (serial == standin_option("fatal"))
        cupti_fail_fatally();
    if (!stolen || serial <= stolen)
        give_to_subscribers(work);
}

void activity_reset(void)
{
    for (unsigned i = 0; i < MAX_SUBSCRIBERS * CUPTI_ACTIVITY_KIND_COUNT; i++)
        kind_enabled[i % MAX_SUBSCRIBERS][i / MAX_SUBSCRIBERS] = false;
    buffers_use_clock(NULL);
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
    if (kind_enabled[0][CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL])
        abort();
    CUptiResult result =
        standin_option("wall_clock") ? CUPTI_ERROR_NOT_SUPPORTED : cupti_use(FIRST_API);
    if (result == CUPTI_SUCCESS)
        buffers_use_clock(funcTimestamp);
    return result;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    *timestamp = buffers_read_clock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    CUptiResult result = cupti_use(FIRST_API);
    if (result == CUPTI_SUCCESS)
        buffers_register(0, (struct buffer_functions){.request = funcBufferRequested,
                                                      .complete = funcBufferCompleted});
    return result;
}

CUptiResult
cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                           uint32_t count)
{
    if (!standin_has_started() || (standin_option("late_unified") && !standin_context(0)->created))
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (standin_option("no_unified"))
        return CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED;
    counters_configured = count > 0 && config->enable;
    return CUPTI_SUCCESS;
}

/* KERNEL would change how the program runs, GRAPH_TRACE hide its kernels, and MARKER take NVTX. */
static CUptiResult switch_kind(enum activity_api api, unsigned subscriber, CUpti_ActivityKind kind,
                               bool enables)
{
    if (kind == CUPTI_ACTIVITY_KIND_KERNEL || kind == CUPTI_ACTIVITY_KIND_GRAPH_TRACE ||
        kind == CUPTI_ACTIVITY_KIND_MARKER ||
        (kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER && !counters_configured))
        abort();
    if (kind == CUPTI_ACTIVITY_KIND_FUNCTION && standin_option("no_functions"))
        return CUPTI_ERROR_NOT_COMPATIBLE;
    CUptiResult result = cupti_use(api);
    if (result == CUPTI_SUCCESS)
        kind_enabled[subscriber][kind] = enables;
    return result;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    return switch_kind(FIRST_API, 0, kind, true);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    return switch_kind(FIRST_API, 0, kind, false);
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    (void)context, (void)streamId;
    *dropped = buffers_take_dropped(0);
    return CUPTI_SUCCESS;
}

/* CUPTI forbids this in a resource callback, and after a fatal error it would start CUPTI again. */
CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    bool forced = flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED;
    if (cupti_is_in_resource_callback() || (forced && cupti_has_failed()))
        abort();
    if (forced) {
        buffers_flush(true);
        for (; withheld_count > 0; withheld_count--)
            give_to_subscribers(&withheld[(withheld_count - 1) % MAX_WITHHELD]);
    }
    buffers_flush(forced);
    return CUPTI_SUCCESS;
}

#if CUDA_VERSION >= 13000
CUptiResult register_v2(CUpti_SubscriberHandle subscriber, request_function_v2 *request,
                        complete_function_v2 *complete)
{
    CUptiResult result = cupti_use(SECOND_API);
    if (result == CUPTI_SUCCESS)
        buffers_register(cupti_subscriber_index(subscriber),
                         (struct buffer_functions){.request_v2 = request, .complete_v2 = complete});
    return result;
}

CUptiResult enable_v2(CUpti_SubscriberHandle subscriber, CUpti_ActivityKind kind, void *config)
{
    (void)config;
    return switch_kind(SECOND_API, cupti_subscriber_index(subscriber), kind, true);
}

CUptiResult disable_v2(CUpti_SubscriberHandle subscriber, CUpti_ActivityKind kind, void *config)
{
    (void)config;
    return switch_kind(SECOND_API, cupti_subscriber_index(subscriber), kind, false);
}

CUptiResult next_record_v2(CUpti_SubscriberHandle subscriber, uint8_t *buffer, size_t used,
                           CUpti_Activity **record)
{
    (void)subscriber;
    return cuptiActivityGetNextRecord(buffer, used, record);
}

CUptiResult dropped_v2(CUpti_SubscriberHandle subscriber, CUcontext context, uint32_t stream,
                       size_t *dropped)
{
    (void)context, (void)stream;
    *dropped = buffers_take_dropped(cupti_subscriber_index(subscriber));
    return CUPTI_SUCCESS;
}
#endif
