/* What the files of the stand-in driver share. */
#ifndef STANDIN_DRIVER_H
#define STANDIN_DRIVER_H

#include "test/standin/standin.h"

#include <sanitizer_callbacks.h>
#include <stdlib.h>

#define DEVICE_MEMORY (UINT64_C(1) << 32U)

enum {
    MAX_BLOCK_THREADS = 1024
};

struct CUstream_st {
    uint32_t id;
    CUgraph capture;
    /* NULL for a thread's own stream, which is in whatever context is current. */
    CUcontext context;
    bool non_blocking;
    /* When its work so far ends. */
    _Atomic uint64_t end;
};

struct CUevent_st {
    CUgraph capture;
    bool untimed;
    /* When its stream reaches it; 0 until it is recorded. */
    _Atomic uint64_t time;
};

static inline uint32_t current_device(void)
{
    return standin_current() ? standin_current()->device : 0;
}

/* A context other than the primary one. It becomes the current one. */
CUresult context_create(CUcontext *context, CUdevice device);
void context_wait(CUcontext context);

/* The current context if it is on that device, and otherwise the primary one. */
CUcontext context_on(uint32_t device);

CUstream stream_of_thread(void);

/* In a file that is compiled both ways, stream 0 is the legacy stream or the thread's own. */
static inline CUstream stream_of(CUstream handle)
{
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    handle = handle ? handle : CU_STREAM_PER_THREAD;
#endif
    if (handle == CU_STREAM_LEGACY)
        return NULL;
    return handle == CU_STREAM_PER_THREAD ? stream_of_thread() : handle;
}

/* The graph that the stream is capturing, or NULL. */
CUgraph stream_capture(CUstream stream);

/* Runs the work, or adds it to that graph. */
void stream_submit(CUstream stream, const struct traced_call *call, struct work work);
void stream_wait(CUstream stream);

/* Gives the work its place on the stream's timeline, and hands its record to CUPTI. */
void stream_run(CUstream stream, struct work work);

/* Takes the stream's next `ns` nanoseconds, and returns when they start. */
uint64_t timeline_append(CUstream stream, uint64_t not_before, uint64_t ns);
uint64_t timeline_stream_end(CUstream stream);
uint64_t timeline_context_end(CUcontext context);
bool timeline_has_passed(uint64_t time);

/* After either has seen the time pass, CUPTI takes the work so far as finished. */
void timeline_wait(uint64_t time);
CUresult timeline_query(uint64_t time);

CUgraph graph_begin_capture(void);
void graph_end_capture(CUgraph graph);
CUgraphNode graph_add(CUgraph graph, CUgraphNodeType type, struct work work);

/* Gives new work to what an instance has made of the node at that place. */
void graph_change(CUgraphExec instance, unsigned original, struct work work);
void graph_run(CUgraphExec instance, const struct traced_call *call, bool upload);

static inline bool is_within_device(const struct work *work)
{
    return work->kind == CUPTI_ACTIVITY_KIND_MEMCPY &&
           work->direction == CUPTI_ACTIVITY_MEMCPY_KIND_DTOD;
}

struct work kernel_work(CUfunction function, struct launch_shape shape);
struct work copy_work(uint64_t target, uint64_t source, uint64_t bytes);
struct work fill_work(uint64_t target, uint32_t element_size, uint64_t width, uint64_t rows);
CUresult launch(CUstream stream, const struct traced_call *call, CUfunction function,
                struct launch_shape shape, void **arguments);

struct block {
    uint64_t address;
    uint64_t size;
    CUpti_ActivityMemoryKind kind;
    uint32_t device;
    /* Of virtual memory. */
    CUmemGenericAllocationHandle handle;
};

/* Of the kind PAGEABLE, if the driver does not know the address. */
struct block block_at(uint64_t address);
bool block_has_been_managed(void);
void block_add(struct block block);
void block_remove(uint64_t address);

/* `callback` is the Sanitizer API's resource id for it. */
CUresult block_allocate(CUdeviceptr *address, size_t bytes, CUpti_ActivityMemoryKind kind,
                        uint32_t callback);
CUresult block_release(uint64_t address, uint32_t callback);

/* The same for memory that the caller already has. */
void block_adopt(uint64_t address, size_t bytes, CUpti_ActivityMemoryKind kind, uint32_t callback);
void block_disown(uint64_t address, uint32_t callback);

/* The Sanitizer API's callbacks. */
void announce(uint32_t domain, uint32_t id, const void *data);
void announce_resource(uint32_t id, const void *data);
void announce_memory(uint32_t id, struct block block, uint32_t flags);
void announce_work(const struct work *work);
void announce_node(const struct CUgraphNode_st *node, bool upload);

/* Data that starts with a context, and has rubbish where fields have moved between releases. */
void announce_unstable(uint32_t domain, uint32_t id, CUcontext context);

/* The memory is zeroed. */
static inline void *allocate_or_abort(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

static inline void *host(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

#endif
