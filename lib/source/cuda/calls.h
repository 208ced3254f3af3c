/* A driver call from its entry, which captures its context, to its exit, which counts it. */
#ifndef SOURCE_CUDA_CALLS_H
#define SOURCE_CUDA_CALLS_H

#include "lib/source/cuda/open_calls.h"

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

/* For any call that is not ignored. NULL if it cannot be recorded, with the loss counted. */
struct open_call *driver_call_enter(const struct origin *origin, const struct call_entry *entry);
void driver_call_leave(const struct driver_call *call, const void *parameters,
                       CUcontext cuda_context, CUresult result);

/* Call after changing the details. */
void driver_call_refine(struct open_call *open, const char *kernel);

/* Call when a module has been loaded. Inside a launch, all of that call's time is then loading. */
void driver_loads_module(void);

/* Call when a context is about to be destroyed. */
void driver_destroys_context(CUcontext cuda_context);

#endif
