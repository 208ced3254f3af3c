/*
 * The commands whose times are still to come, and from them how far each device's work is settled:
 * the time before which none of them, and no later one, can start. Such times are the device's own,
 * with its fixed offset. Nothing here relies on the host's clock agreeing with that.
 */
#ifndef SOURCE_OPENCL_OUTSTANDING_H
#define SOURCE_OPENCL_OUTSTANDING_H

#include "lib/runtime/busy/work.h"
#include "lib/source/opencl/hooks.h"

#include <sys/queue.h>

struct outstanding {
    /* The ring of its queue's commands, in the order of their calls. insque needs these first. */
    struct outstanding *next;
    struct outstanding *previous;

    cl_command_queue queue;
    /* As in struct row_attributes. */
    uint32_t device;
    uint32_t id;
    bool is_in_order;
    /* On the host's clock. The second is 0 until the call has returned. */
    uint64_t entered_ns;
    _Atomic uint64_t returned_ns;
    /* An event that starts no later than the command, or NULL. The record owns a reference. */
    _Atomic(cl_event) witness;

    /* For whoever takes its times. */
    struct row_ref *row;
    struct cct_interval *in_timeline;
    uint32_t stream;
    struct cct_shape shape;

    /* The rest is private. */
    _Atomic int users;
    struct command_pool *pool;
    /* In the pool, or among a device's new commands. */
    struct outstanding *below;
    /* The first of each ring is in its device's list. */
    bool is_first;
    LIST_ENTRY(outstanding) firsts;
    /* Neither it nor a later one of its ring starts before this. */
    uint64_t floor_ns;
    /* The poller's: its list, and the time before which this one does not start. */
    struct outstanding *next_polled;
    uint64_t held_ns;
};

/*
 * Call before the driver is given the command. It takes no lock. The record has two users: the
 * caller, and whoever calls outstanding_end. NULL if nothing can be recorded.
 */
struct outstanding *outstanding_begin(cl_command_queue queue, uint32_t device, uint64_t entered_ns);

/* Gives up the caller's use of the record. */
void outstanding_release(struct outstanding *command);

/*
 * Adds the command's work to the device's busy time, or with NULL says that it has none. `lag_ns`
 * leads from the work's times to the host's. From any thread.
 */
void outstanding_end(struct outstanding *command, const struct busy_work *work, uint64_t lag_ns);

/* Whether the event is sure not to have started. */
bool event_is_held(cl_event event);

/* Settles all that can be, without waiting for the next poll. The wait has a bound. */
void outstanding_flush(void);

/* For an exit: makes no more calls of its own to the driver. */
void outstanding_stop_polling(void);

/* A forked child finds its parent's records zeroed. */
static inline bool outstanding_is_own(const struct outstanding *command)
{
    return command->pool != NULL;
}

#endif
