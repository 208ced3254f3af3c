/* Supplies CUPTI's buffers, and decodes the records that come back in them. */
#include "lib/source/cupti/activity.h"

#include "cct/base/clock.h"
#include "lib/common/cuda/cupti_subscription.h"
#include "lib/runtime/busy/busy.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/rows/kernels.h"
#include "lib/source/cupti/buffer_limit.h"
#include "lib/source/cupti/changed_instances.h"
#include "lib/source/cupti/graph_nodes.h"
#include "lib/source/cupti/lent_buffers.h"
#include "lib/source/cupti/unified_memory.h"

#include <stdlib.h>

enum {
    /* Twice the longest of our records. */
    RECORD_ROOM = 512,
    SPARE_ROOM = 4096,
    BATCH_SIZE = 64,
};

/* Not KERNEL, which would run the program's kernels one at a time. */
static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                           CUPTI_ACTIVITY_KIND_MEMSET};

struct awaited_calls activity_calls;
_Atomic bool activity_is_on;
_Atomic uint64_t activity_received_ns;
_Atomic uint64_t activity_graph_work_ns;
static _Atomic bool has_stopped;
static bool has_functions;
static _Atomic uint32_t library_version;
static _Atomic uint64_t clock_lead_ns;

static enum cct_kind copy_kind(uint8_t kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return CCT_COPY_H2D;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return CCT_COPY_D2H;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return CCT_COPY_H2H;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return CCT_COPY_P2P;
    default:
        return CCT_COPY_D2D;
    }
}

static uint64_t merged_copies(const CUpti_Activity *record)
{
#if CUPTI_API_VERSION >= 26
    /* That version, of CUDA 12.8, brought batched copies and this field. */
    const CUpti_ActivityMemcpy6 *copy = (const void *)record;
    if (library_version >= CUPTI_12_8 && copy->copyCount > 1)
        return copy->copyCount - 1;
#endif
    (void)record;
    return 0;
}

static uint32_t copy_traits(const CUpti_ActivityMemcpy5 *copy)
{
    bool pageable = copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                    copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    return pageable ? CCT_PAGEABLE : 0;
}

/* A kernel's record has no function id, but each function's name has an address of its own. */
HOT struct cct_configuration_key configuration_of(const CUpti_ActivityKernel9 *kernel)
{
    return (struct cct_configuration_key){
        .context_id = kernel->contextId,
        .function_key = (uintptr_t)kernel->name,
        .shape = {{(uint32_t)kernel->gridX, (uint32_t)kernel->gridY, (uint32_t)kernel->gridZ},
                  {(uint32_t)kernel->blockX, (uint32_t)kernel->blockY, (uint32_t)kernel->blockZ},
                  kernel->registersPerThread,
                  (uint32_t)kernel->staticSharedMemory + (uint32_t)kernel->dynamicSharedMemory},
    };
}

static void note_function(const CUpti_ActivityFunction *function)
{
    kernels_note_function(function->name, (struct cct_function){.context_id = function->contextId,
                                                                .key = (uintptr_t)function->name,
                                                                .id = function->id,
                                                                .module_id = function->moduleId,
                                                                .index = function->functionIndex});
}

struct buffer_summary {
    struct buffer_work work;
    uint64_t longest_of_graph_ns;
    /* In batches, so that a record does not pay for a lock. */
    size_t batched;
    struct busy_work *batch;
};

static void pass_batch(struct buffer_summary *summary)
{
    busy_add(CCT_CUDA, summary->batch, summary->batched, 0);
    summary->batched = 0;
}

HOT void summarise(struct buffer_summary *summary, uint64_t start_ns, uint64_t ns)
{
    if (summary->work.count++ == 0 || start_ns < summary->work.first_start_ns)
        summary->work.first_start_ns = start_ns;
    summary->work.total_ns += ns;
}

/* The commonest record by far. False if it needs more than the short way. */
HOT bool receive_launch(struct buffer_summary *summary, const CUpti_ActivityKernel9 *kernel)
{
    if (kernel->graphNodeId || kernel->start == 0 || kernel->end < kernel->start)
        return false;
    uint64_t lead_ns = atomic_load_explicit(&clock_lead_ns, memory_order_relaxed);
    struct busy_work *busy = summary->batch + summary->batched;
    *busy = (struct busy_work){.start_ns = kernel->start - lead_ns,
                               .end_ns = kernel->end - lead_ns,
                               .id = kernel->correlationId,
                               .ordinal = kernel->deviceId};
    struct cct_configuration_key configuration = configuration_of(kernel);
    if (!device_work_time_launch(&activity_calls, busy, &configuration))
        return false;
    summary->batched++;
    summarise(summary, busy->start_ns, busy->end_ns - busy->start_ns);
    return true;
}

static void charge(struct buffer_summary *summary, struct device_work *work, uint64_t graph_node)
{
    work->clock_lead_ns = clock_lead_ns;
    work->from_graph = graph_node != 0;
    if (graph_node)
        graph_node_explain(graph_node, work);
    else if (work->kind == CCT_MEMSET)
        changed_instance_explain_fill(work);
    summary->batched +=
        device_work_charge(&activity_calls, work, summary->batch + summary->batched);
    if (!device_work_has_time(work))
        return;
    uint64_t ns = work->end_ns - work->start_ns;
    summarise(summary, work->start_ns - work->clock_lead_ns, ns);
    if (work->from_graph && ns > summary->longest_of_graph_ns)
        summary->longest_of_graph_ns = ns;
}

#define CHARGE(record, ...)                                                                        \
    charge(summary,                                                                                \
           &(struct device_work){.id = (record)->correlationId,                                    \
                                 .start_ns = (record)->start,                                      \
                                 .end_ns = (record)->end,                                          \
                                 .stream = (record)->streamId,                                     \
                                 .attributes.device = (record)->deviceId + 1,                      \
                                 __VA_ARGS__},                                                     \
           (record)->graphNodeId)

/*
 * The loaded library decides how long a record is. Later layouts only add fields at the end, so
 * each is read through the one that CUDA 12.0 has. Inlined, it stalls on stores to the stack.
 */
__attribute__((noinline)) static void receive_record(struct buffer_summary *summary,
                                                     const CUpti_Activity *record)
{
    const CUpti_ActivityKernel9 *kernel = (const void *)record;
    const CUpti_ActivityMemcpy5 *copy = (const void *)record;
    const CUpti_ActivityMemcpyPtoP4 *peer = (const void *)record;
    const CUpti_ActivityMemset4 *fill = (const void *)record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        CHARGE(kernel, .kind = CCT_KERNEL, .kernel = kernel->name,
               .configuration = configuration_of(kernel));
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        CHARGE(copy, .kind = copy_kind(copy->copyKind), .bytes = copy->bytes,
               .merged = merged_copies(record), .attributes.traits = copy_traits(copy));
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        CHARGE(peer, .kind = CCT_COPY_P2P, .bytes = peer->bytes);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        CHARGE(fill, .kind = CCT_MEMSET, .bytes = fill->bytes);
        break;
    case CUPTI_ACTIVITY_KIND_FUNCTION:
        note_function((const void *)record);
        break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        unified_memory_charge((const void *)record, clock_lead_ns);
        break;
    default:
        break;
    }
}

/* Given no buffer, CUPTI drops records and counts them. */
static void supply_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *max_records = buffer_limit_next();
    size_t room = *max_records * RECORD_ROOM + SPARE_ROOM;
    *buffer = malloc(room);
    if (*buffer && !lent_buffers_add(*buffer)) {
        free(*buffer);
        *buffer = NULL;
    }
    *size = *buffer ? room : 0;
    if (*buffer)
        buffer_limit_lend(*buffer);
    else
        activity_received_ns = cct_now_ns();
}

void activity_settle(void)
{
    busy_add(CCT_CUDA, NULL, 0, lent_buffers_settled_ns());
}

/* Runs on CUPTI's worker or on a flushing thread, perhaps on several at once. */
static void receive_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                           size_t used)
{
    (void)size;
    /* A client has enabled records, and has no buffers of its own yet. */
    if (has_stopped) {
        free(buffer);
        return;
    }
    CUpti_Activity *record = NULL;
    struct busy_work batch[BATCH_SIZE];
    struct buffer_summary summary = {.batch = batch};
    while (used > 0 && subscription_next_record(buffer, used, &record)) {
        if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ||
            !receive_launch(&summary, (const void *)record))
            receive_record(&summary, record);
        if (summary.batched == BATCH_SIZE)
            pass_batch(&summary);
    }
    pass_batch(&summary);
    buffer_limit_learn(buffer, lent_buffers_remove(buffer), &summary.work);
    free(buffer);
    activity_settle();
    if (summary.longest_of_graph_ns)
        activity_graph_work_ns = summary.longest_of_graph_ns;
    activity_received_ns = cct_now_ns();
    size_t dropped = subscription_take_dropped(context, stream);
    if (dropped)
        process_lose(CCT_LOSS_DROPPED_RECORDS, dropped);
}

/*
 * CUPTI's own clock is the wall clock, and a later client will expect that. Until then this one
 * keeps step with it, but never jumps.
 */
static uint64_t read_clock(void)
{
    return has_stopped ? cct_clock_ns(CLOCK_REALTIME) : cct_now_ns() + clock_lead_ns;
}

bool activity_start(struct cct_error *error)
{
    library_version = cupti_version();
    clock_lead_ns = cct_clock_ns(CLOCK_REALTIME) - cct_now_ns();
    has_stopped = false;
    lent_buffers_forget();
    /* Subscribers that share CUPTI share its clock. All works if this is refused. */
    if (!subscription.shared)
        cupti.ActivityRegisterTimestampCallback(read_clock);
    bool enabled = cupti_succeeded(subscription_register(supply_buffer, receive_buffer),
                                   "cuptiActivityRegisterCallbacks", error);
    activity_is_on = enabled;
    for (size_t i = 0; enabled && i < sizeof kinds / sizeof *kinds; i++)
        enabled = cupti_succeeded(subscription_enable(kinds[i]), "cuptiActivityEnable", error);
    /* Only tells equal names apart, so all works if it is refused. */
    has_functions = enabled && subscription_enable(CUPTI_ACTIVITY_KIND_FUNCTION) == CUPTI_SUCCESS;
    return enabled;
}

void activity_stop(void)
{
    if (!atomic_exchange(&activity_is_on, false))
        return;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        subscription_disable(kinds[i]);
    if (has_functions)
        subscription_disable(CUPTI_ACTIVITY_KIND_FUNCTION);
    unified_memory_disable();
    subscription_flush_for_good();
    has_stopped = true;
}
