/*
 * What each CUDA driver call means, and how to read its parameters. CUPTI and the Sanitizer API
 * give a call the same id and the same parameters, so both sources count by this one table.
 */
#ifndef SOURCE_CUDA_DRIVER_CALLS_H
#define SOURCE_CUDA_DRIVER_CALLS_H

#include "lib/runtime/memory/allocations.h"

#include <cupti.h>

/* Callback ids are below 1,000 in CUDA 13. */
enum {
    MAX_CALLBACK_ID = 2048,
    MAX_API_NAME = 64,
};

/* What a call's parameters say. */
struct call_details {
    enum cct_kind kind;
    uint64_t bytes;
    /* A decoder sets the traits and the memory, and the device if it is not the current one. */
    struct row_attributes attributes;
    /* The memory that the call allocates, releases or fills; address 0 for none. */
    struct allocation_key memory;
    /* The ends of a contiguous copy. */
    struct operands ends;
    bool outlives_context;
    /* The call failed, so its results must not be read. */
    bool failed;
    /* Its operations cannot be read from its parameters, so the device's reports are counted. */
    bool expands;
    /* The direction was told from the addresses alone. */
    bool guessed;
    /* A batch's decoder sets `parts`, and describes the one that `part` asks for. */
    bool is_batch;
    size_t parts;
    size_t part;
};

/* Refines `details`. An allocation's decoder runs only after the call has returned. */
typedef void decode_function(const void *parameters, struct call_details *details);

/* Notes what a call that succeeded has done to the address space. */
typedef void mapping_function(const void *parameters, CUcontext context);

enum call_role {
    CALL_UNCLASSIFIED,
    CALL_IGNORED,
    CALL_OPERATES,
    CALL_MAPS,
    /* May destroy a context. */
    CALL_TEARS_DOWN,
    /* Only under --from-profiler-start. */
    CALL_STARTS_PROFILER,
    CALL_STOPS_PROFILER,
};

struct driver_call {
    _Atomic enum call_role role;
    /* As the program spells it: without _v2, _ptsz or _ptds. */
    char name[MAX_API_NAME];
    enum cct_kind kind;
    bool expands;
    /* It launches one kernel, and its parameters have nothing to tell. */
    bool is_launch;
    /* Stream 0 is the thread's own. */
    bool per_thread;
    bool is_async;
    decode_function *decode;
    mapping_function *map;
};

/*
 * Classifies an id on first use, by the name that the loaded library gives it, since that may be
 * newer than our headers. Safe on any thread.
 */
const struct driver_call *driver_call(uint32_t id, const char *full_name);

/* By id. An entry is whole once its role is set. */
extern struct driver_call driver_calls[MAX_CALLBACK_ID];

/* NULL unless the id is known, and that of a launch. */
static inline const struct driver_call *driver_launch(uint32_t id)
{
    return id < MAX_CALLBACK_ID && driver_calls[id].role == CALL_OPERATES &&
                   driver_calls[id].is_launch
               ? &driver_calls[id]
               : NULL;
}

/* Drops a name's suffixes. */
void api_name(char name[MAX_API_NAME], const char *full_name);

/* The function for exactly this id, or NULL. */
decode_function *transfer_decoder(uint32_t id);
decode_function *memory_decoder(uint32_t id);
mapping_function *mapping_decoder(uint32_t id);

/* One end of a copy. An array's address is its handle. */
struct copy_side {
    CUmemorytype type;
    uintptr_t address;
};

/* Sets a copy's direction, traits and sites. No CUDA call is allowed in a callback, so it asks
 * ours. */
void describe_copy(struct call_details *details, struct copy_side from, struct copy_side to);

#define DRIVER_ID(name) CUPTI_DRIVER_TRACE_CBID_##name

#endif
