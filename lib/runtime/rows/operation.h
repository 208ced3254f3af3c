/* A GPU operation in no vendor's terms, and the row that counts it. */
#ifndef RUNTIME_ROWS_OPERATION_H
#define RUNTIME_ROWS_OPERATION_H

#include "cct/base/hot.h"
#include "cct/format/device.h"
#include "cct/format/row.h"
#include "lib/runtime/process/watched.h"

#include <stddef.h>

/* What tells an operation's rows in one context apart. Each is 0 for none. It has no padding. */
struct row_attributes {
    /* The value of a CCT_GRAPH_NODE_ORIGIN. */
    uint64_t graph_node;
    /* The values of a CCT_SOURCE and a CCT_TARGET: see row_site. */
    uint64_t source;
    uint64_t target;
    /* A set of attributes. */
    uint32_t ranges;
    /* One more than the device's index, among those of the call's interface. */
    uint32_t device;
    uint32_t traits;
    uint32_t memory;
};

/* Field by field, as they were stored a moment ago: a wider load would wait for those stores. */
HOT bool row_attributes_equal(const struct row_attributes *a, const struct row_attributes *b)
{
    return ((a->graph_node ^ b->graph_node) | (a->source ^ b->source) | (a->target ^ b->target) |
            (a->ranges ^ b->ranges) | (a->device ^ b->device) | (a->traits ^ b->traits) |
            (a->memory ^ b->memory)) == 0;
}

struct operation {
    enum cct_kind kind;
    /* The call that the source saw. Known by its address, so it must never change or move. */
    const char *api;
    /* A kernel's name as the driver gives it, a label, a driver event's placeholder, or NULL.
     * Copied. */
    const char *name;
    struct row_attributes attributes;
    /* The name of what a failed call returned, or NULL. It is a constant, as `api` is. */
    const char *error;
};

/* The row of one operation in one context. It never moves or goes away. */
struct row_ref {
    struct cct_row *stored;
    const char *api;
    /* The operation's name, or "". */
    const char *kernel;
    const char *error;
    cct_handle context;
    enum cct_kind kind;
    enum cct_device_api device_api;
    uint32_t operation;
    cct_string name;
    struct row_attributes attributes;
    /* Where that is in its table; 0 during a pause. */
    uint32_t index;
    /* For its thread: the row of the launch that followed its latest, or NULL. */
    struct row_ref *next_launch;
    /* For lib/runtime/memory/: what an allocating row holds. */
    struct account *_Atomic account;
    /* Under the lock of lib/runtime/busy/: its latest row of busy time, and whose gaps that has. */
    struct cct_row *busy_row;
    uint64_t busy_preceding;
};

/*
 * The context of what happens during a pause. Its rows are in no file, so sources go on as ever:
 * allocations stay known, and device records find their calls.
 */
#define PAUSED_CONTEXT ((cct_handle)UINT32_MAX)

static inline bool row_is_paused(const struct row_ref *row)
{
    return row->context == PAUSED_CONTEXT;
}

/* How another operation's row refers to this one. `row` may be NULL. */
static inline uint64_t row_site(const struct row_ref *row)
{
    return row && row->operation && !row_is_paused(row) ? cct_halves(row->operation, row->context)
                                                        : 0;
}

/* Only for the thread that got the row. Unlike row_add, it tells no subscriber. */
static inline void row_count(const struct row_ref *row, uint64_t count, uint64_t bytes,
                             uint64_t api_ns)
{
    cct_row_count(row->stored, row->kind, count, bytes, api_ns);
    row_changed(row->stored, CCT_BY_CALL);
}

/* As in gpucct_operation_t. */
struct operands {
    uintptr_t source;
    uintptr_t target;
    uint64_t source_offset;
    uint64_t target_offset;
};

struct counted {
    uint64_t count;
    uint64_t bytes;
    uint64_t api_ns;
    struct operands operands;
};

#endif
