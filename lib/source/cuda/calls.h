/* A driver call from its entry, which captures its context, to its exit, which counts it. */
#ifndef SOURCE_CUDA_CALLS_H
#define SOURCE_CUDA_CALLS_H

#include "lib/runtime/events/call.h"
#include "lib/source/cuda/driver_calls.h"

/* What a source knows at a call's entry. */
struct call_entry {
    const struct driver_call *call;
    const void *parameters;
    /* Read only for a kernel launch in a context: elsewhere it has been seen to hold rubbish. */
    const char *symbol;
    CUcontext cuda_context;
    uint32_t device;
    uint32_t traits;
    /* In place of `symbol`, the source will name the kernel with driver_call_refine. */
    bool names_later;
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

/* For any call that is not ignored. NULL if it cannot be recorded, with the loss counted. */
struct open_call *driver_call_enter(const struct origin *origin, const struct call_entry *entry);
void driver_call_leave(const struct driver_call *call, const void *parameters,
                       CUcontext cuda_context, CUresult result);

/*
 * The same pair with less to decide, for a call that `is_launch`, in a context and with a name. The
 * second is only for the innermost call, if that has succeeded and driver_launch_is_plain.
 */
struct open_call *driver_launch_enter(const struct origin *origin, const struct driver_call *call,
                                      const char *kernel, uint32_t device);
void driver_launch_leave(struct open_call *open);

static inline bool driver_launch_is_plain(const struct open_call *open)
{
    return !open->captured && !open->loads_module && !open->details.expands;
}

/* The clock of an open call's times. */
static inline uint64_t driver_call_now_ns(void)
{
    return quick_clock_ns(&this_thread->clock);
}

/* The calling thread's innermost open call, or NULL. */
struct open_call *driver_call_innermost(void);

/* Call after changing the details. */
void driver_call_refine(struct open_call *open, const char *kernel);

/* Call when a module has been loaded. Inside a launch, all of that call's time is then loading. */
void driver_loads_module(void);

/* Call when a context is about to be destroyed. */
void driver_destroys_context(CUcontext cuda_context);

#endif
