/* Where every source reports: a vendor-neutral operation becomes a row on its call path. */
#ifndef RUNTIME_ROWS_ROWS_H
#define RUNTIME_ROWS_ROWS_H

#include "cct/format/row.h"
#include "lib/runtime/output/seal.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/thread/thread.h"

/* What tells an operation's rows in one context apart. Each is 0 for none. It has no padding. */
struct row_attributes {
    /* The value of a CCT_GRAPH_NODE_ORIGIN. */
    uint64_t graph_node;
    /* The values of a CCT_SOURCE and a CCT_TARGET: see row_site. */
    uint64_t source;
    uint64_t target;
    /* A set of attributes. */
    uint32_t ranges;
    /* One more than the device's index. */
    uint32_t device;
    uint32_t traits;
    uint32_t memory;
};

struct operation {
    enum cct_kind kind;
    /* The call that the source saw. Known by its address, so it must never change or move. */
    const char *api;
    /* A kernel's name as the driver gives it, a driver event's placeholder, or NULL. Copied. */
    const char *name;
    struct row_attributes attributes;
};

/* One operation in one context. It never moves or goes away. */
struct row_ref {
    struct cct_row *row;
    const char *api;
    /* As the driver names it, or "". */
    const char *kernel;
    cct_handle context;
    enum cct_kind kind;
    uint32_t operation;
    cct_string name;
    struct row_attributes attributes;
    /* Where `row` is in its table. */
    uint32_t row_index;
    /* Under the memory lock: an allocation's second row, and its releases not yet made up for. */
    struct cct_row *second_row;
    uint64_t released;
};

/*
 * The context of what happens during a pause. Its rows are in no file, so sources go on as ever:
 * allocations stay known, and device records find their calls.
 */
#define PAUSED_CONTEXT ((cct_handle)UINT32_MAX)

extern _Atomic bool recording_paused;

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

/* The context of an operation that is being called now. Also gives the ranges that are open. */
cct_handle tally_locate(struct thread *thread, const struct origin *origin, uint32_t *ranges);

/*
 * The thread's row in `context`, or in its overflow if that is 0 or there is no room for a row.
 * NULL, with the loss counted, if there is no room there either.
 */
struct row_ref *row_at(struct thread *thread, cct_handle context,
                       const struct operation *operation);

/* The same for any thread that has not claimed its slot. */
struct row_ref *row_in(cct_handle context, const struct operation *operation);

/* The same in the context of `origin`, and the ranges that are open now. */
struct row_ref *tally_here(const struct origin *origin, const struct operation *operation);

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

extern _Atomic unsigned subscriber_count;
void row_announce(const struct row_ref *row, const struct counted *counted);

/* Counts operations. Only for the thread that got the row, once it has left its slot. */
static inline void row_add(struct row_ref *row, const struct counted *counted)
{
    cct_row_count(row->stored, row->kind, counted->count, counted->bytes, counted->api_ns);
    seal_check();
    if (subscriber_count || papi_extras)
        row_announce(row, counted);
}

static inline void tally_count(struct row_ref *row, uint64_t bytes, uint64_t api_ns)
{
    row_add(row, &(struct counted){1, bytes, api_ns, {0}});
}

/* Adds device time, from any thread. `timed` operations had none before. */
static inline void tally_time(const struct row_ref *row, uint64_t ns, uint64_t timed)
{
    cct_row_time(row->stored, row->kind, ns, timed);
    if (papi_extras && row->kind == CCT_KERNEL && !row_is_paused(row))
        papi_time_kernel(ns);
}

#endif
