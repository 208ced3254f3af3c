/* Where every source reports: a vendor-neutral operation becomes a row on its call path. */
#ifndef RUNTIME_TALLY_H
#define RUNTIME_TALLY_H

#include "cct/row.h"
#include "lib/runtime/thread.h"

/* What tells an operation's rows in one context apart. Each is 0 for none. It has no padding. */
struct qualifiers {
    /* The value of a CCT_GRAPH_NODE_ORIGIN. */
    uint64_t graph_node;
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
    struct qualifiers qualifiers;
};

/* One operation in one context. It never moves or goes away. */
struct tally {
    struct cct_row *row;
    const char *api;
    cct_handle context;
    enum cct_kind kind;
    uint32_t operation;
    cct_string name;
    struct qualifiers qualifiers;
};

/* The thread's tally in `context`. NULL, with the loss counted, if it is 0 or cannot be stored. */
struct tally *tally_at(struct thread *thread, cct_handle context,
                       const struct operation *operation);

/* The same for any thread that has not claimed its slot. */
struct tally *tally_in(cct_handle context, const struct operation *operation);

/* The same in the context of `origin`, and the ranges that are open now. */
struct tally *tally_here(const struct origin *origin, const struct operation *operation);

/* Counts one call that returned. Only for the thread that got the tally. */
static inline void tally_count(struct tally *tally, uint64_t bytes, uint64_t api_ns)
{
    cct_row_count(tally->row, tally->kind, 1, bytes, api_ns);
}

#endif
