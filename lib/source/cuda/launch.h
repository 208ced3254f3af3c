/* driver_call_enter and driver_call_leave with less to decide, for a call that `is_launch`. */
#ifndef SOURCE_CUDA_LAUNCH_H
#define SOURCE_CUDA_LAUNCH_H

#include "lib/runtime/events/launch.h"
#include "lib/source/cuda/open_calls.h"

/* Only for a launch in a context, whose kernel has a name. */
HOT struct open_call *driver_launch_enter(const struct origin *origin,
                                          const struct driver_call *call, const char *kernel,
                                          uint32_t device)
{
    struct open_call *open = open_call_push(call, 0);
    if (!open)
        return NULL;
    struct operation *operation = &open->record.operation;
    operation->kind = CCT_KERNEL;
    operation->api = call->name;
    operation->name = kernel;
    operation->attributes.device = open->details.attributes.device = device;
    call_begin_launch(&open->record, origin);
    open->details.attributes.ranges = operation->attributes.ranges;
    open->details.attributes.traits = operation->attributes.traits;
    open->record.start_ns = driver_call_now_ns();
    return open;
}

HOT bool driver_launch_is_plain(const struct open_call *open)
{
    return !open->captured && !open->loads_module && !open->details.expands;
}

/* Only for the innermost call, if that is plain and has succeeded. */
HOT void driver_launch_leave(struct open_call *open)
{
    open->record.ns = driver_call_now_ns() - open->record.start_ns;
    call_end_launch(&open->record);
    /* The child of a fork in an overflow handler or a callback: the call is its parent's. */
    if (likely(driver_call_innermost() == open))
        open_call_pop();
}

#endif
