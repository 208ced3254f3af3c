/*
 * A stand-in for NVIDIA's driver, runtime and CUPTI, for tests on a machine without a GPU.
 * Kernels do not run. Memory is the host's, and copies and fills really happen.
 *
 * STANDIN holds options such as "early orphans=3":
 *   rival        another tool holds the CUPTI subscription
 *   early        a call's record is delivered before its exit callback
 *   slow         work finishes only when the program waits for it
 *   shared_ids   a driver call has the id of the runtime call around it
 *   first_id=N   where correlation ids start
 *   untimed=N    every Nth record has no times
 *   dropped=N    every Nth record is dropped
 *   orphans=N    N kernel records belong to no call
 */
#ifndef STANDIN_H
#define STANDIN_H

#include <cupti.h>
#include <stdbool.h>

/* Device times follow from the work, so that tests can know them. */
#define KERNEL_NS(blocks) (UINT64_C(1000) * (blocks))
#define COPY_NS(bytes) (UINT64_C(100) + (bytes))
#define FILL_NS(bytes) (UINT64_C(50) + (bytes))

struct work {
    CUpti_ActivityKind kind;
    uint8_t direction;
    uint32_t id;
    const char *kernel;
    uint64_t bytes;
    uint64_t ns;
    uint64_t copies;
};

/* How the driver reaches CUPTI. */
struct tool {
    void (*callback)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
    void (*submit)(const struct work *work);
    void (*finish_work)(void);
};

void standin_attach(const struct tool *attached);

/* The option's number; 1 if it has none, and 0 if it is absent. */
uint64_t standin_option(const char *name);

/* The runtime announces each of its calls, which takes a correlation id. */
void standin_runtime_call(void);

/* A driver call between its two callbacks. */
struct traced_call {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
    uint64_t tool_data;
    CUresult result;
};

void trace_enter(struct traced_call *call, const char *symbol);
CUresult trace_exit(struct traced_call *call, CUresult result);
void trace_resource(CUpti_CallbackId id);
void trace_work(const struct traced_call *call, struct work work);
void trace_wait(void);

/* Declares `call`, and makes the entry callback. */
#define TRACE_LAUNCH(name, symbol, ...)                                                            \
    name##_params parameters = {__VA_ARGS__};                                                      \
    struct traced_call call = {.id = CUPTI_DRIVER_TRACE_CBID_##name,                               \
                               .data = {.functionName = #name, .functionParams = &parameters}};    \
    trace_enter(&call, symbol)
#define TRACE(name, ...) TRACE_LAUNCH(name, NULL, __VA_ARGS__)

/* Runs the work, or adds it to the graph that the stream is capturing. */
void stream_submit(CUstream stream, const struct traced_call *call, struct work work);

/* A function handle is its mangled name. */
static inline const char *kernel_name(CUfunction function)
{
    return (const char *)function;
}

#endif
