/* Supplies CUPTI's buffers, and decodes the records that come back in them. */
#include "lib/source/cupti/activity.h"

#include "cct/clock.h"
#include "lib/runtime/device_work.h"
#include "lib/runtime/kernels.h"
#include "lib/source/cupti/graph_nodes.h"
#include "lib/source/cupti/unified_memory.h"

#include <stdlib.h>

enum {
    BUFFER_SIZE = 1024 * 1024
};

struct correlation activity_correlation;
_Atomic uint64_t activity_buffers_received;
static uint32_t library_version;
static uint64_t clock_lead_ns;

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
    if (library_version >= 26 && copy->copyCount > 1)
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

/* A kernel's record has no function id, but shares its name's address with the function's. */
static struct cct_configuration_key configuration_of(const CUpti_ActivityKernel9 *kernel)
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

static void charge(struct device_work *work, uint64_t graph_node)
{
    work->clock_lead_ns = clock_lead_ns;
    work->from_graph = graph_node != 0;
    graph_node_qualify(graph_node, &work->qualifiers);
    device_work_charge(&activity_correlation, work);
}

#define CHARGE(record, ...)                                                                        \
    charge(&(struct device_work){.id = (record)->correlationId,                                    \
                                 .start_ns = (record)->start,                                      \
                                 .end_ns = (record)->end,                                          \
                                 .stream = (record)->streamId,                                     \
                                 .qualifiers.device = (record)->deviceId + 1,                      \
                                 __VA_ARGS__},                                                     \
           (record)->graphNodeId)

/*
 * The loaded library decides how long a record is. Later layouts only add fields at the end, so
 * each is read through the one that CUDA 12.0 has.
 */
static void receive_record(const CUpti_Activity *record)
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
               .merged = merged_copies(record), .qualifiers.traits = copy_traits(copy));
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
        unified_memory_charge((const void *)record);
        break;
    default:
        break;
    }
}

/* Given no buffer, CUPTI drops records and counts them. */
static void supply_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *max_records = 0;
}

/* Runs on CUPTI's worker or on a flushing thread, perhaps on several at once. */
static void receive_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                           size_t used)
{
    (void)size;
    CUpti_Activity *record = NULL;
    while (used > 0 && cupti.ActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
        receive_record(record);
    free(buffer);
    activity_buffers_received++;
    size_t dropped = 0;
    if (cupti.ActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS && dropped)
        process_lose(CCT_LOSS_DROPPED_RECORDS, dropped);
}

bool activity_enable(struct cct_error *error)
{
    /* Not KERNEL, which would run the program's kernels one at a time. */
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
    cupti.GetVersion(&library_version);
    /* If this is refused, times come from the wall clock. */
    if (cupti.ActivityRegisterTimestampCallback(cct_now_ns) != CUPTI_SUCCESS)
        clock_lead_ns = cct_clock_ns(CLOCK_REALTIME) - cct_now_ns();
    bool enabled = cupti_succeeded(cupti.ActivityRegisterCallbacks(supply_buffer, receive_buffer),
                                   "cuptiActivityRegisterCallbacks", error);
    for (size_t i = 0; enabled && i < sizeof kinds / sizeof *kinds; i++)
        enabled = cupti_succeeded(cupti.ActivityEnable(kinds[i]), "cuptiActivityEnable", error);
    /* Only tells equal names apart, so all works if it is refused. */
    if (enabled)
        cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_FUNCTION);
    return enabled;
}
