/* Lays out activity records. The real library then parses them, which checks their sizes. */
#include "test/standin/cupti_activity.h"

#include <string.h>

#if CUDA_VERSION >= 13010
typedef CUpti_ActivityKernel11 kernel_record;
#elif CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif

#if CUDA_VERSION >= 12080
typedef CUpti_ActivityMemcpy6 copy_record;
#define COPY_COUNT(work) .copyCount = (work)->copies
#else
typedef CUpti_ActivityMemcpy5 copy_record;
#define COPY_COUNT(work)
#endif

/* The version of CUDA 12.8 brought a longer record. */
#if CUPTI_API_VERSION >= 26
typedef CUpti_ActivityUnifiedMemoryCounter3 counter_record;
#else
typedef CUpti_ActivityUnifiedMemoryCounter2 counter_record;
#endif

#define ENCODE(type, ...)                                                                          \
    (memcpy(out, &(type){.kind = work->kind, __VA_ARGS__}, sizeof(type)), sizeof(type))
#define TIMES .start = start, .end = start ? start + work->ns : 0
#define ENCODE_WORK(type, ...)                                                                     \
    ENCODE(type, TIMES, .correlationId = work->id, .deviceId = work->device,                       \
           .contextId = CONTEXT_ID(work), .graphNodeId = work->node,                               \
           .streamId = work->stream ? work->stream : LEGACY_STREAM_ID, __VA_ARGS__)
#define LEGACY_STREAM_ID 7
#define CONTEXT_ID(work) ((work)->device + 1)

size_t activity_encode(uint8_t *out, const struct work *work, uint64_t start)
{
    const struct launch_shape *shape = &work->shape;
    /* Each context loads its own copy of a module. */
    uint32_t module = 100 * work->device + work->function.module;
    switch (work->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return ENCODE_WORK(kernel_record, .name = work->function.name,
                           .gridX = (int32_t)shape->grid[0], .gridY = (int32_t)shape->grid[1],
                           .gridZ = (int32_t)shape->grid[2], .blockX = (int32_t)shape->block[0],
                           .blockY = (int32_t)shape->block[1], .blockZ = (int32_t)shape->block[2],
                           .registersPerThread = REGISTERS,
                           .dynamicSharedMemory = (int32_t)shape->shared_bytes);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return ENCODE_WORK(copy_record, .copyKind = work->direction, .srcKind = work->source_kind,
                           .dstKind = work->target_kind, .bytes = work->bytes, COPY_COUNT(work));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return ENCODE_WORK(CUpti_ActivityMemcpyPtoP4, .copyKind = work->direction,
                           .bytes = work->bytes);
    case CUPTI_ACTIVITY_KIND_FUNCTION:
        return ENCODE(CUpti_ActivityFunction, .id = 1000 * work->device + work->function.index + 1,
                      .contextId = CONTEXT_ID(work), .moduleId = module,
                      .functionIndex = work->function.index, .name = work->function.name);
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        return ENCODE(counter_record, TIMES, .counterKind = work->direction, .value = work->bytes,
                      .address = work->target);
    default:
        return ENCODE_WORK(CUpti_ActivityMemset4, .bytes = work->bytes);
    }
}
