/* Keeps each thread's open calls, and counts each one that returns as what it turned out to be. */
#include "lib/source/cuda/calls.h"

#include "cct/base/clock.h"
#include "lib/runtime/events/launch_history.h"
#include "lib/source/cuda/contexts.h"

#include <stdlib.h>

enum {
    MAX_OPEN_CALLS = 4
};

/* A ring, so that a call that never returns costs nothing. */
struct cuda_thread {
    struct open_call calls[MAX_OPEN_CALLS];
    unsigned newest;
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

static struct operation operation_of(const struct open_call *open, const char *kernel)
{
    return (struct operation){open->details.kind, open->call->name, kernel,
                              open->details.attributes};
}

static struct open_call *push(struct thread *thread)
{
    if (!thread->cuda)
        thread->cuda = cct_arena_alloc(&thread->arena, sizeof *thread->cuda);
    if (!thread->cuda) {
        process_lose(CCT_LOSS_DROPPED, 1);
        return NULL;
    }
    return &thread->cuda->calls[++thread->cuda->newest % MAX_OPEN_CALLS];
}

static void locate(struct open_call *open, struct thread *thread, const struct origin *origin,
                   const struct call_entry *entry)
{
    struct call_details *details = &open->details;
    open->context = tally_locate(thread, origin, &details->attributes.ranges);
    details->attributes.device = context_device(entry->cuda_context);
    details->attributes.traits |= entry->traits;
    sequence_qualify(&thread->sequence, details->kind, &details->attributes);
    bool named = details->kind == CCT_KERNEL && !details->expands && entry->cuda_context;
    struct operation operation = operation_of(open, named ? entry->symbol : NULL);
    /* Only the device's report can name such a kernel. */
    details->expands |= details->kind == CCT_KERNEL && !operation.name;
    if (details->expands || cct_kind_is_timed(details->kind))
        open->row = row_at(thread, open->context, &operation);
    sequence_advance(&thread->sequence, details->kind, open->row);
}

struct open_call *driver_call_enter(const struct origin *origin, const struct call_entry *entry)
{
    const struct driver_call *call = entry->call;
    /* A decoder may claim the thread's slot itself. A launch has none, and is spared the copy. */
    struct call_details decoded;
    bool decodes = call->decode && !kind_allocates(call->kind);
    if (decodes) {
        decoded = (struct call_details){.kind = call->kind, .expands = call->expands};
        call->decode(entry->parameters, &decoded);
    }
    struct thread *thread = call->role == CALL_OPERATES ? thread_enter_or_drop() : thread_enter();
    if (!thread)
        return NULL;
    struct open_call *open = push(thread);
    if (open) {
        *open = (struct open_call){.call = call,
                                   .details = {.kind = call->kind, .expands = call->expands},
                                   .source_traits = entry->traits};
        if (decodes)
            open->details = decoded;
        if (call->role == CALL_OPERATES)
            locate(open, thread, origin, entry);
        open->allocation_serial = kind_releases(call->kind) ? allocation_newest_serial() : 0;
        open->start_ns = cct_now_ns();
    }
    thread_leave(thread);
    return open;
}

struct open_call *driver_call_innermost(void)
{
    struct thread *thread = this_thread;
    if (!thread || thread->state != THREAD_IDLE || !thread->cuda)
        return NULL;
    struct open_call *open = &thread->cuda->calls[thread->cuda->newest % MAX_OPEN_CALLS];
    return open->call ? open : NULL;
}

void call_retally(struct open_call *open, const char *kernel)
{
    struct operation operation = operation_of(open, kernel);
    open->row = row_in(open->context, &operation);
}

static void count_once(const struct open_call *open, uint64_t bytes, uint64_t api_ns)
{
    struct counted counted = {1, bytes, api_ns, open->details.ends};
    if (open->details.memory.address)
        counted.operands.target = open->details.memory.address;
    if (open->row)
        row_add(open->row, &counted);
}

static void count_as(struct open_call *open, enum cct_kind kind, uint64_t api_ns)
{
    open->details.kind = kind;
    open->details.attributes.traits = open->source_traits;
    call_retally(open, NULL);
    count_once(open, 0, api_ns);
}

static void count_failure(struct open_call *open, const void *parameters, CUresult result,
                          uint64_t api_ns)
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
    call_retally(open, NULL);
    count_once(open, details->bytes, api_ns);
}

static void count_allocation(struct open_call *open, CUcontext cuda_context, uint64_t api_ns)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_exit);
    const struct call_details *details = &open->details;
    call_retally(open, NULL);
    if (!open->row)
        return;
    allocation_add(details->memory, details->bytes, open->row,
                   details->outlives_context ? 0 : (uintptr_t)cuda_context);
    count_once(open, details->bytes, api_ns);
}

static void count_release(struct open_call *open, uint64_t api_ns)
{
    /* Releasing a null pointer does nothing, and programs do it to start CUDA. */
    if (open->call->decode && !open->details.memory.address)
        return;
    bool frees_nothing = open->details.memory.space == SPACE_HANDLES &&
                         allocation_undoes_retain(open->details.memory);
    allocation_release_older(open->details.memory, open->allocation_serial);
    if (!frees_nothing)
        count_as(open, open->details.kind, api_ns);
}

static void count_batch(struct open_call *open, const void *parameters, uint64_t api_ns)
{
    struct row_attributes common = open->details.attributes;
    common.traits = open->source_traits;
    for (size_t part = 0; part < open->details.parts; part++) {
        open->details =
            (struct call_details){.kind = open->call->kind, .attributes = common, .part = part};
        open->call->decode(parameters, &open->details);
        call_retally(open, NULL);
        count_once(open, open->details.bytes, part == 0 ? api_ns : 0);
    }
}

/* A call that expands adds only its host time, unless it is a graph's launch. */
static void count_work(struct open_call *open, uint64_t api_ns)
{
    const struct call_details *details = &open->details;
    if (!open->row && !details->expands && !cct_kind_is_timed(details->kind))
        call_retally(open, NULL);
    if (!open->row)
        return;
    if (details->expands && details->kind != CCT_GRAPH)
        cct_row_count(open->row->stored, details->kind, 0, 0, api_ns);
    else
        count_once(open, details->bytes, api_ns);
}

static void count(struct open_call *open, const void *parameters, CUcontext cuda_context,
                  uint64_t api_ns)
{
    const struct driver_call *call = open->call;
    struct call_details *details = &open->details;
    if (call->decode && kind_allocates(call->kind))
        call->decode(parameters, details);
    if (open->captured) {
        /* The graph owns such memory, and gets it anew at each launch. */
        if (kind_allocates(call->kind))
            allocation_map(details->memory.address, details->bytes, 0, 0);
        count_as(open, CCT_GRAPH_NODE, api_ns);
    } else if (kind_allocates(call->kind)) {
        count_allocation(open, cuda_context, api_ns);
    } else if (kind_releases(call->kind)) {
        count_release(open, api_ns);
    } else if (details->is_batch && !details->expands) {
        count_batch(open, parameters, api_ns);
    } else {
        count_work(open, api_ns);
    }
}

void driver_call_leave(const struct driver_call *call, const void *parameters,
                       CUcontext cuda_context, CUresult result)
{
    struct open_call *open = driver_call_innermost();
    if (!open || open->call != call)
        return;
    uint64_t api_ns = cct_now_ns() - open->start_ns;
    if (call->role == CALL_OPERATES && result == CUDA_SUCCESS)
        count(open, parameters, cuda_context, api_ns);
    else if (call->role == CALL_OPERATES)
        count_failure(open, parameters, result, api_ns);
    /* The child of a fork in an overflow handler or a callback: the call is its parent's. */
    if (driver_call_innermost() != open)
        return;
    if (timeline_is_on)
        trace_call(open->in_timeline, open->row, open->start_ns, api_ns);
    if (call->map && result == CUDA_SUCCESS)
        call->map(parameters, cuda_context);
    open->call = NULL;
    this_thread->cuda->newest--;
}

/* What the runtime's teardown at exit takes with it stays live: it is what the program leaked. */
void driver_destroys_context(CUcontext cuda_context)
{
    const struct open_call *open = driver_call_innermost();
    if (open && open->call->role == CALL_TEARS_DOWN && !exiting)
        allocation_end_scope((uintptr_t)cuda_context);
    context_forget(cuda_context);
}
