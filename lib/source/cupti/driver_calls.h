/* What each CUDA driver call means, and how to read its parameters. */
#ifndef CUPTI_DRIVER_CALLS_H
#define CUPTI_DRIVER_CALLS_H

#include "lib/runtime/allocations.h"
#include "lib/source/cupti/library.h"

/* Callback ids are below 1,000 in CUDA 13. */
enum {
    MAX_CALLBACK_ID = 2048,
    MAX_API_NAME = 64,
};

/* What a call's parameters say. */
struct call_details {
    enum cct_kind kind;
    uint64_t bytes;
    /* The memory that the call allocates or releases; address 0 for none. */
    struct allocation_key memory;
};

/* Refines `details`. An allocation's decoder runs only after the call has succeeded. */
typedef void decode_function(const void *parameters, struct call_details *details);

struct driver_call {
    /* As the program spells it: without _v2, _ptsz or _ptds. Empty if we do not record it. */
    char name[MAX_API_NAME];
    enum cct_kind kind;
    /* Its operations cannot be read from its parameters, so its device records are counted. */
    bool expands;
    decode_function *decode;
};

extern struct driver_call driver_calls[MAX_CALLBACK_ID];

/* Fills the table by the names that the loaded CUPTI gives, which may be newer than our headers. */
void driver_calls_classify(void);

/* The runtime API's function names, separated by spaces. The caller frees them. NULL on failure. */
char *runtime_api_names(void);

/* The decoder for exactly this id, or NULL. */
decode_function *transfer_decoder(CUpti_CallbackId id);
decode_function *memory_decoder(CUpti_CallbackId id);

#define DRIVER_ID(name) CUPTI_DRIVER_TRACE_CBID_##name

#endif
