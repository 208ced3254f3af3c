/*
 * A stand-in for NVIDIA's driver, runtime, CUPTI and Sanitizer API, for tests without a GPU.
 * It has two devices. Kernels do not run. Memory is the host's, and linear copies really happen.
 *
 * STANDIN holds options such as "early orphans=3". Most are what the real stack may do.
 *
 * For both sources:
 *   rival             another tool holds the subscription
 *   driver_version=N  what cuDriverGetVersion gives, such as 12040
 *   nameless          a launch's callback does not name its kernel
 *   load_ms=N         loading a kernel's module, inside its first launch, takes so long
 * For CUPTI: see cupti_activity.h.
 * For the Sanitizer API:
 *   silent            no callback comes
 *   no_driver_api     no callback comes in the driver API's domain
 *   report_captured   launches, copies and fills have callbacks even when they are only captured
 *   nodes_twice       a graph's work also has callbacks in its own domain
 *   in_pieces         one launch or copy has two callbacks
 */
#ifndef STANDIN_H
#define STANDIN_H

#include <cupti.h>
#include <stdbool.h>

/* Device times follow from the work, so that tests can know them. */
#define KERNEL_NS(blocks) (UINT64_C(1000) * (blocks))
#define COPY_NS(bytes) (UINT64_C(100) + (bytes))
#define FILL_NS(bytes) (UINT64_C(50) + (bytes))

enum {
    DEVICES = 2,
    REGISTERS = 32,
};

struct CUctx_st {
    uint32_t device;
    bool created;
    /* When the work so far ends: the legacy stream's, that and every blocking stream's, and all. */
    _Atomic uint64_t legacy_end;
    _Atomic uint64_t blocking_end;
    _Atomic uint64_t end;
};

struct CUfunc_st {
    const char *name;
    uint32_t module;
    uint32_t index;
    bool loaded[DEVICES];
};

struct launch_shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t shared_bytes;
};

/* What a record says, and what the Sanitizer API says of the same work. */
struct work {
    CUpti_ActivityKind kind;
    uint32_t id;
    /* 0 for the legacy stream. */
    uint32_t stream;
    uint64_t node;
    /* On CLOCK_MONOTONIC; 0 for what is on no stream's timeline. */
    uint64_t start;
    uint64_t ns;

    struct CUfunc_st function;
    CUfunction handle;
    struct launch_shape shape;

    /* A copy's kind, or a unified-memory counter's. */
    uint8_t direction;
    uint8_t source_kind;
    uint8_t target_kind;
    uint32_t device;
    uint32_t source_device;
    uint32_t target_device;
    uint32_t element_size;
    uint64_t source;
    uint64_t target;
    uint64_t bytes;
    uint64_t copies;
    uint64_t rows;
};

/* NVIDIA ships the header of these two in a package of its own. */
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

/* How the driver reaches CUPTI, and the Sanitizer API. */
struct tool {
    void (*callback)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
    void (*submit)(const struct work *work);
    void (*finish_work)(void);
};

typedef void sanitizer_function(uint32_t domain, uint32_t id, const void *data);

/* False while another copy of CUPTI is attached. */
bool standin_attach(const struct tool *attached);
void standin_detach(const struct tool *attached);
void standin_attach_sanitizer(sanitizer_function *attached);

/* The option's number; 1 if it has none, and 0 if it is absent. */
uint64_t standin_option(const char *name);

/* While it is set, a query about a device waits, as it may for a lock of the real driver's. */
void standin_block_queries(bool blocked);

bool standin_has_started(void);
CUcontext standin_context(uint32_t device);

/* The calling thread's, or NULL. */
CUcontext standin_current(void);

/* A runtime call takes a correlation id, starts the driver, and has callbacks of its own. */
void standin_runtime_enter(_Atomic uint32_t *id, const char *name);
void standin_runtime_exit(uint32_t id, const char *name);

/* The next driver call of this thread gets this correlation id. */
void standin_choose_id(uint32_t id);

/* A driver call between its two callbacks. */
struct traced_call {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
    uint64_t tool_data;
    CUresult result;
    /* Where a graph's launch runs its nodes. */
    CUstream stream;
};

void trace_enter(struct traced_call *call, const char *symbol);
CUresult trace_exit(struct traced_call *call, CUresult result);
void trace_resource(CUpti_CallbackId id, CUcontext context, void *descriptor);
void trace_record(const struct work *work);
void trace_wait(void);

/* Declares `call`, and makes the entry callback. cuda.h may rename `name` to its newest form. */
#define TRACE_AS(name, symbol, ...)                                                                \
    name##_params parameters = {__VA_ARGS__};                                                      \
    struct traced_call call = {.id = CUPTI_DRIVER_TRACE_CBID_##name,                               \
                               .data = {.functionName = #name, .functionParams = &parameters}};    \
    trace_enter(&call, symbol)
#define TRACE_LAUNCH(name, symbol, ...) TRACE_AS(name, symbol, __VA_ARGS__)
#define TRACE(name, ...) TRACE_AS(name, NULL, __VA_ARGS__)
#define SUCCEED() trace_exit(&call, CUDA_SUCCESS)

uint32_t standin_graph_id(CUgraph graph);

struct CUgraphNode_st {
    uint64_t id;
    CUgraphNodeType type;
    struct work work;
    /* In an instance, the place of the node that it carries out: see `list_nodes`. */
    unsigned original;
    CUgraph child;
    /* In an instance that was changed, the size that it had at first. */
    uint64_t first_bytes;
    /* It is the second half of a copy. */
    bool is_tail;
};

#endif
