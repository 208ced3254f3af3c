/* Describes each call as it is entered, and counts each one that returns as what it turned out to
 * be. */
#include "lib/source/cuda/calls.h"

#include "cct/base/clock.h"
#include "lib/runtime/busy/host_spans.h"
#include "lib/runtime/process/window.h"
#include "lib/runtime/rows/rows.h"
#include "lib/source/cuda/contexts.h"
#include "lib/source/cuda/devices.h"
#include "lib/source/cuda/errors.h"

#include <stdlib.h>

enum {
    /* The driver takes so much from pageable memory at once, without waiting for the stream. */
    STAGED_BYTES = 64 * 1024,
};

static _Atomic bool exiting;

static void note_exit(void)
{
    exiting = true;
}

/* Registered once CUDA holds memory, so that it runs before the runtime's own teardown. */
static void watch_exit(void)
{
    atexit(note_exit);
}

/* As NVIDIA describes the synchronization of copies. One between devices never waits. */
static bool copy_blocks(const struct driver_call *call, const struct call_details *details)
{
    if (details->kind == CCT_COPY_D2D || details->kind == CCT_COPY_P2P)
        return false;
    if (!call->is_async || details->kind == CCT_COPY_H2H)
        return true;
    return (details->attributes.traits & CCT_PAGEABLE) &&
           (details->kind == CCT_COPY_D2H || details->bytes > STAGED_BYTES);
}

static void begin(struct open_call *open, const struct origin *origin,
                  const struct call_entry *entry)
{
    struct call_details *details = &open->details;
    struct operation *operation = &open->record.operation;
    bool named = details->kind == CCT_KERNEL && !details->expands && entry->cuda_context;
    operation->kind = details->kind;
    operation->api = open->call->name;
    operation->name = named ? entry->symbol : NULL;
    if (cct_kind_is_copy(details->kind) && copy_blocks(open->call, details))
        details->attributes.traits |= CCT_BLOCKING;
    /* A launch has no decoder, and is spared the copy. */
    if (open->call->decode)
        operation->attributes = details->attributes;
    operation->attributes.device = details->attributes.device = entry->device;
    operation->attributes.traits |= entry->traits;
    /* Only the device's report can name such a kernel. */
    details->expands |= details->kind == CCT_KERNEL && !operation->name && !entry->names_later;
    open->record.is_named_later = details->kind == CCT_KERNEL && entry->names_later;
    open->record.needs_row = details->expands;
    call_begin(&open->record, origin);
    details->attributes.ranges = operation->attributes.ranges;
    details->attributes.traits = operation->attributes.traits;
}

struct open_call *driver_call_enter(const struct origin *origin, const struct call_entry *entry)
{
    const struct driver_call *call = entry->call;
    struct open_call *open = open_call_push(call, entry->traits);
    if (!open)
        return NULL;
    open->allocation_serial = kind_releases(call->kind) ? allocation_newest_serial() : 0;
    if (call->decode && !kind_allocates(call->kind))
        call->decode(entry->parameters, &open->details);
    if (call->role == CALL_OPERATES)
        begin(open, origin, entry);
    if (call->kind == CCT_COMPILE)
        host_span_begin(SPAN_COMPILE, cct_now_ns());
    open->record.start_ns = driver_call_now_ns();
    return open;
}

void driver_call_refine(struct open_call *open, const char *kernel)
{
    open->record.operation =
        (struct operation){open->details.kind, open->call->name, kernel, open->details.attributes,
                           open->record.operation.error};
    call_find_row(&open->record);
}

static struct counted count_of(const struct open_call *open, uint64_t bytes)
{
    struct counted counted = {1, bytes, open->loads_module ? 0 : open->record.ns,
                              open->details.ends};
    if (open->details.memory.address)
        counted.operands.target = open->details.memory.address;
    return counted;
}

static void end_refined(struct open_call *open, uint64_t bytes)
{
    struct counted counted = count_of(open, bytes);
    driver_call_refine(open, NULL);
    call_end(&open->record, &counted);
}

static void end_as(struct open_call *open, enum cct_kind kind)
{
    open->details.kind = kind;
    open->details.attributes.traits = open->source_traits;
    end_refined(open, 0);
}

__attribute__((cold)) static void end_failure(struct open_call *open, const void *parameters,
                                              CUresult result)
{
    struct call_details *details = &open->details;
    bool allocates = kind_allocates(open->call->kind);
    details->failed = true;
    details->bytes = 0;
    if (allocates && open->call->decode)
        open->call->decode(parameters, details);
    details->kind = allocates || result == CUDA_ERROR_OUT_OF_MEMORY ? CCT_FAILED_ALLOC : CCT_FAILED;
    details->attributes = (struct row_attributes){.ranges = details->attributes.ranges,
                                                  .device = details->attributes.device,
                                                  .traits = open->source_traits};
    end_refined(open, details->bytes);
}

__attribute__((noinline)) static void end_allocation(struct open_call *open, CUcontext cuda_context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_exit);
    open->record.space = open->details.memory.space;
    open->record.scope = open->details.outlives_context ? 0 : (uintptr_t)cuda_context;
    end_refined(open, open->details.bytes);
}

static bool release(const struct open_call *open)
{
    struct allocation_key memory = open->details.memory;
    /* Releasing a null pointer does nothing, and programs do it to start CUDA. */
    if (open->call->decode && !memory.address)
        return false;
    bool frees_nothing = memory.space == SPACE_HANDLES && allocation_undoes_retain(memory);
    allocation_release_older(memory, open->allocation_serial);
    return !frees_nothing;
}

/* Each part has a row of its own, and the first has the call's time. */
__attribute__((noinline)) static void end_batch(struct open_call *open, const void *parameters)
{
    struct row_attributes common = open->details.attributes;
    common.traits = open->source_traits;
    for (size_t part = 0; part < open->details.parts; part++) {
        open->details =
            (struct call_details){.kind = open->call->kind, .attributes = common, .part = part};
        open->call->decode(parameters, &open->details);
        driver_call_refine(open, NULL);
        struct counted counted = count_of(open, open->details.bytes);
        counted.api_ns = part == 0 ? counted.api_ns : 0;
        if (open->record.row)
            row_add(open->record.row, &counted);
    }
    if (driver_call_innermost() == open)
        call_end(&open->record, NULL);
}

/* A call that expands adds only its host time, unless it is a graph's launch. */
static void end_work(struct open_call *open)
{
    struct counted counted = count_of(open, open->details.bytes);
    if (open->details.expands && open->details.kind != CCT_GRAPH)
        counted = (struct counted){.api_ns = counted.api_ns};
    call_end(&open->record, &counted);
}

static void end_success(struct open_call *open, const void *parameters, CUcontext cuda_context)
{
    const struct driver_call *call = open->call;
    struct call_details *details = &open->details;
    if (call->decode && kind_allocates(call->kind))
        call->decode(parameters, details);

    if (open->captured) {
        /* The graph owns such memory, and gets it anew at each launch. */
        if (kind_allocates(call->kind))
            allocation_map(details->memory.address, details->bytes, 0, 0);
        end_as(open, CCT_GRAPH_NODE);
    } else if (kind_allocates(call->kind)) {
        end_allocation(open, cuda_context);
    } else if (kind_releases(call->kind)) {
        if (release(open))
            end_as(open, details->kind);
        else
            call_end(&open->record, NULL);
    } else if (call->decode && details->is_batch && !details->expands) {
        end_batch(open, parameters);
    } else {
        end_work(open);
    }
}

/* The launch itself takes microseconds, and loading its module up to tens of milliseconds. */
__attribute__((cold)) static void end_lazy_load(struct open_call *open)
{
    struct call load = {
        {.kind = CCT_COMPILE,
         .api = open->call->name,
         .attributes = {.device = open->details.attributes.device, .traits = open->source_traits}},
        .outer = &open->record};
    host_span_end(SPAN_COMPILE, open->record.start_ns + open->record.ns);
    call_begin(&load, NULL);
    call_end(&load, &(struct counted){.count = 1, .api_ns = open->record.ns});
}

void driver_call_leave(const struct driver_call *call, const void *parameters,
                       CUcontext cuda_context, CUresult result)
{
    /* Whatever the driver makes of the call, the program has said what it wants. */
    if (call->role == CALL_STARTS_PROFILER)
        window_profiler_start();
    else if (call->role == CALL_STOPS_PROFILER)
        window_profiler_stop();
    struct open_call *open = driver_call_innermost();
    if (!open || open->call != call)
        return;
    open->record.ns = driver_call_now_ns() - open->record.start_ns;
    if (call->kind == CCT_COMPILE)
        host_span_end(SPAN_COMPILE, cct_now_ns());
    if (open->loads_module)
        end_lazy_load(open);
    if (call->role == CALL_OPERATES && result != CUDA_SUCCESS && open->record.thread) {
        cuda_devices_identify();
        open->record.operation.error = cuda_error_name(result);
    }
    /* A load that fails has taken its time too, and libraries try images until one fits. */
    if (call->role == CALL_OPERATES && (result == CUDA_SUCCESS || call->kind == CCT_COMPILE))
        end_success(open, parameters, cuda_context);
    else if (call->role == CALL_OPERATES)
        end_failure(open, parameters, result);
    /* The child of a fork in an overflow handler or a callback: the call is its parent's. */
    if (driver_call_innermost() != open)
        return;
    if (call->map && result == CUDA_SUCCESS)
        call->map(parameters, cuda_context);
    open_call_pop();
}

void driver_loads_module(void)
{
    struct open_call *open = driver_call_innermost();
    /* A launch that only its record can name has nothing in its row but its time. */
    if (!open || open->call->kind != CCT_KERNEL || open->details.expands || !open->record.thread ||
        open->loads_module)
        return;
    open->loads_module = true;
    host_span_begin(SPAN_COMPILE, open->record.start_ns);
}

/* What the runtime's teardown at exit takes with it stays live: it is what the program leaked. */
void driver_destroys_context(CUcontext cuda_context)
{
    const struct open_call *open = driver_call_innermost();
    if (open && open->call->role == CALL_TEARS_DOWN && !exiting)
        allocation_end_scope((uintptr_t)cuda_context);
    context_forget(cuda_context);
}
