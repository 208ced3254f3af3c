/* The driver calls that each thread has entered and not yet left. */
#ifndef SOURCE_CUDA_OPEN_CALLS_H
#define SOURCE_CUDA_OPEN_CALLS_H

#include "lib/runtime/events/call.h"
#include "lib/runtime/thread/thread.h"
#include "lib/source/cuda/driver_calls.h"

enum {
    MAX_OPEN_CALLS = 4
};

struct open_call {
    const struct driver_call *call;
    /* Begun only for a call that operates. */
    struct call record;
    /* With the call's ranges, device and traits among its attributes. */
    struct call_details details;
    uint32_t source_traits;
    uint64_t allocation_serial;
    /* Its stream is being captured, so it makes a graph's node and runs nothing. */
    bool captured;
    /* It is a launch in which the driver has loaded a module. */
    bool loads_module;
    /* CUPTI's, for a call that has records. */
    uint32_t correlation_id;
    /* For the source's use: how many of its operations have been reported. */
    size_t reported;
};

struct open_calls {
    /*
     * A ring, so that a call that never returns costs nothing. It is not in the slot itself, which
     * a fork in one of the program's callbacks would empty.
     */
    struct open_call *ring;
    unsigned newest;
    struct open_call *innermost;
};

INLINE_SLOT_LOCAL(struct open_calls, open_calls_of)

/* NULL if the call cannot be recorded, with the loss counted. */
struct open_calls *open_calls_make(const struct driver_call *call);

/* It need not claim the slot: a signal handler's own calls leave the ring as they found it. */
HOT struct open_call *open_call_push(const struct driver_call *call, uint32_t traits)
{
    struct thread *thread = this_thread;
    bool has_ring = thread && thread->state == THREAD_IDLE && open_calls_of(thread)->ring;
    struct open_calls *calls = likely(has_ring) ? open_calls_of(thread) : open_calls_make(call);
    if (!calls)
        return NULL;
    struct open_call *open = &calls->ring[++calls->newest % MAX_OPEN_CALLS];
    atomic_signal_fence(memory_order_seq_cst);
    open->call = call;
    atomic_signal_fence(memory_order_seq_cst);
    calls->innermost = open;
    /* Part by part: zeroing the whole at once takes a call of memset. */
    open->record = (struct call){0};
    open->details = (struct call_details){.kind = call->kind, .expands = call->expands};
    open->source_traits = traits;
    open->captured = false;
    open->loads_module = false;
    open->reported = 0;
    return open;
}

/* The calling thread's innermost open call, or NULL. */
HOT struct open_call *driver_call_innermost(void)
{
    struct thread *thread = this_thread;
    return thread && thread->state == THREAD_IDLE ? open_calls_of(thread)->innermost : NULL;
}

HOT void open_call_pop(void)
{
    struct open_calls *calls = open_calls_of(this_thread);
    calls->innermost->call = NULL;
    struct open_call *outer = &calls->ring[--calls->newest % MAX_OPEN_CALLS];
    calls->innermost = outer->call ? outer : NULL;
}

/* The clock of an open call's times. */
HOT uint64_t driver_call_now_ns(void)
{
    return quick_clock_ns(&this_thread->clock);
}

#endif
