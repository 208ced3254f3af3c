/* The pair of functions through which every source reports a call of the program's. */
#ifndef RUNTIME_EVENTS_CALL_H
#define RUNTIME_EVENTS_CALL_H

#include "lib/runtime/capture/origin.h"
#include "lib/runtime/memory/allocations.h"
#include "lib/runtime/timeline/timeline_log.h"

/* Zero what you have nothing for. */
struct call {
    /* Before call_begin. It adds the ranges, and what the thread's earlier calls say. */
    struct operation operation;
    /* It needs its row at once, for records of device work, although its kind has no time. */
    bool needs_row;
    /* Its kernel's name is not known yet, so call_find_row will follow. */
    bool is_named_later;
    /* It is a step of this open call, has its context, and is no call of its own. */
    const struct call *outer;

    /* Before call_end. With a start of 0 it is left out of the timeline. */
    uint64_t start_ns;
    uint64_t ns;
    /* An allocation's target lies in this space, and is released when `scope` ends. */
    enum address_space space;
    uintptr_t scope;

    /* The results. `thread` is NULL if nothing can be recorded, and the loss is counted. */
    struct thread *thread;
    cct_handle context;
    /* For an allocation during a pause, whose `context` is PAUSED_CONTEXT: where it was made. */
    cct_handle holder_context;
    bool has_sought_row;
    struct row_ref *row;
    struct timeline_record in_timeline;
};

/*
 * Captures the call path, and for a timed kind finds the row. A source may call it before the
 * driver's work or after, on the thread that makes the call, while `origin` is on its stack.
 */
void call_begin(struct call *call, const struct origin *origin);

/* Finds the row now. Call it after changing the operation, as for a call that has failed. */
void call_find_row(struct call *call);

/* The label that takes the place of the operation's own name, or NULL. It never moves. */
const char *call_label(const struct call *call);

/* Who is charged with what the call allocates, once it has sought its row. */
struct holder call_holder(const struct call *call);

/* Counts the call as what it turned out to be. `counted` is NULL if there is nothing to count. */
void call_end(struct call *call, const struct counted *counted);

#endif
