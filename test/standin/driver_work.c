/* Describes launches, copies and fills, and runs or captures them. */
#include "test/standin/driver.h"

#include <string.h>
#include <unistd.h>

#define COUNTER(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name

enum {
    FAULT_GROUPS = 3
};

struct work kernel_work(CUfunction function, struct launch_shape shape)
{
    return (struct work){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                         .device = current_device(),
                         .function = {function->name, function->module, function->index, {0}},
                         .handle = function,
                         .shape = shape,
                         .ns = KERNEL_NS((uint64_t)shape.grid[0] * shape.grid[1] * shape.grid[2])};
}

static bool is_on_device(struct block block)
{
    return block.kind > CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
}

struct work copy_work(uint64_t target, uint64_t source, uint64_t bytes)
{
    static const uint8_t directions[2][2] = {
        {CUPTI_ACTIVITY_MEMCPY_KIND_HTOH, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD},
        {CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD}};
    struct block from = block_at(source);
    struct block to = block_at(target);
    bool peers = is_on_device(from) && is_on_device(to) && from.device != to.device;
    return (struct work){.kind = peers ? CUPTI_ACTIVITY_KIND_MEMCPY2 : CUPTI_ACTIVITY_KIND_MEMCPY,
                         .device = current_device(),
                         .direction = peers ? CUPTI_ACTIVITY_MEMCPY_KIND_PTOP
                                            : directions[is_on_device(from)][is_on_device(to)],
                         .source_kind = (uint8_t)from.kind,
                         .target_kind = (uint8_t)to.kind,
                         .source_device = from.device,
                         .target_device = to.device,
                         .source = source,
                         .target = target,
                         .bytes = bytes,
                         .copies = 1,
                         .ns = COPY_NS(bytes)};
}

struct work fill_work(uint64_t target, uint32_t element_size, uint64_t width, uint64_t rows)
{
    uint64_t bytes = width * rows * element_size;
    return (struct work){.kind = CUPTI_ACTIVITY_KIND_MEMSET,
                         .device = current_device(),
                         .target = target,
                         .bytes = bytes,
                         .rows = rows,
                         .element_size = element_size,
                         .ns = FILL_NS(bytes)};
}

static CUgraphNodeType node_type(const struct work *work)
{
    if (work->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        return CU_GRAPH_NODE_TYPE_KERNEL;
    return work->kind == CUPTI_ACTIVITY_KIND_MEMSET ? CU_GRAPH_NODE_TYPE_MEMSET
                                                    : CU_GRAPH_NODE_TYPE_MEMCPY;
}

/* Streams are numbered as they are first used. */
static uint32_t stream_id(CUstream stream)
{
    static _Atomic uint32_t next = 13;
    if (stream && !stream->id)
        stream->id = next++;
    return stream ? stream->id : 0;
}

void stream_run(CUstream stream, struct work work)
{
    work.stream = stream_id(stream);
    work.start = timeline_append(stream, 0, work.ns);
    trace_record(&work);
}

void stream_submit(CUstream stream, const struct traced_call *call, struct work work)
{
    CUgraph capture = stream_capture(stream);
    if (!capture || standin_option("report_captured"))
        announce_work(&work);
    work.id = call->data.correlationId;
    work.stream = stream_id(stream);
    if (capture)
        graph_add(capture, node_type(&work), work);
    else
        stream_run(stream, work);
}

/* Lazy loading, inside the first launch. */
static void load(CUfunction function)
{
    static char globals[64];
    struct block statics = {(uintptr_t)globals, sizeof globals, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                            current_device(), 0};
    if (standin_option("load_ms"))
        usleep(1000 * (useconds_t)standin_option("load_ms"));
    trace_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, standin_current(), NULL);
    announce_resource(SANITIZER_CBID_RESOURCE_MODULE_LOADED,
                      &(Sanitizer_ResourceModuleData){.cubinSize = 5000});
    announce_memory(SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC, statics,
                    SANITIZER_MEMORY_FLAG_MODULE);
    /* With no call around it, nothing would tell this copy from the program's. */
    struct work upload = copy_work(statics.address, statics.address, statics.size);
    if (!standin_option("no_driver_api"))
        announce_work(&upload);
    announce_resource(SANITIZER_CBID_RESOURCE_FUNCTIONS_LAZY_LOADED,
                      &(Sanitizer_ResourceFunctionsLazyLoadedData){0});
    trace_record(
        &(struct work){.kind = CUPTI_ACTIVITY_KIND_FUNCTION,
                       .device = current_device(),
                       .function = {function->name, function->module, function->index, {0}}});
}

/* A kernel faults in the managed block of its first argument, and the host then faults it back. */
static void touch(struct block block)
{
    const struct work counters[] = {
        {.direction = COUNTER(GPU_PAGE_FAULT), .bytes = FAULT_GROUPS},
        {.direction = COUNTER(BYTES_TRANSFER_HTOD), .bytes = block.size},
        {.direction = COUNTER(CPU_PAGE_FAULT_COUNT), .bytes = (uintptr_t)touch},
        {.direction = COUNTER(BYTES_TRANSFER_DTOH), .bytes = block.size},
    };
    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++) {
        struct work work = counters[i];
        work.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER;
        work.target = block.address + block.size - 1;
        work.ns = COPY_NS(block.size);
        trace_record(&work);
    }
}

CUresult launch(CUstream stream, const struct traced_call *call, CUfunction function,
                struct launch_shape shape, void **arguments)
{
    if (shape.block[0] * shape.block[1] * shape.block[2] > MAX_BLOCK_THREADS)
        return CUDA_ERROR_INVALID_VALUE;
    if (!__atomic_exchange_n(&function->loaded[current_device()], true, __ATOMIC_RELAXED))
        load(function);
    stream_submit(stream, call, kernel_work(function, shape));
    uint64_t address = 0;
    /* For a kernel without parameters, nvcc passes a list whose one entry is rubbish. */
    if (arguments && block_has_been_managed())
        memcpy(&address, arguments[0], sizeof address);
    struct block first = block_at(address);
    if (first.kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED)
        touch(first);
    return CUDA_SUCCESS;
}
