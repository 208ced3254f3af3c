/*
 * What the files of the stand-in CUPTI share. Its options, in STANDIN:
 *   early             a call's record is delivered before its exit callback
 *   slow              work finishes only when the program waits for it
 *   busy              work finishes when its stream's timeline says, and not at once
 *   shared_ids        a driver call has the id of the runtime call around it
 *   first_id=N        where correlation ids start
 *   untimed=N         every Nth record has no times
 *   dropped=N         every Nth record is dropped
 *   stolen=N          after the Nth, the records go to somebody else
 *   fatal=N           CUPTI shuts itself down in place of the Nth record
 *   no_state          the state domain, which tells of that, is refused
 *   orphans=N         N kernel records belong to no call
 *   functions         a function's record precedes its first kernel's; by default none comes
 *   late_functions    the functions' records come only with the last flush
 *   no_functions      that kind of record is refused
 *   pooled_names      kernels of equal names share one string
 *   clone_first       a cloned node is announced as a clone before it is announced as created
 *   stray_nodes       records carry node ids that no callback gave
 *   reversed_children the nodes of an instance's children get their ids in reverse order
 *   transfer_kernels  a graph's fills, and its copies within a device, have kernel records
 *   split_copies=N    such a copy has two records of its full size. The second is from the same
 *                     node (1), a second clone (2), a node that the driver adds to the
 *                     instance (3), or a second node made by the same call (4)
 *   fresh_sizes       a changed copy's record has its new size, and not its first
 *   looped=N          every graph is the body of a loop node, of N turns
 *   no_unified        unified-memory counters are not supported
 *   late_unified      they cannot be configured before there is a context
 *   interrupt=N       SIGINT comes while the Nth record is made, under CUPTI's lock
 *   wall_clock        a timestamp callback is refused, so times come from the wall clock
 *   cupti_version=N   what cuptiGetVersion gives; from 130300, with driver_version=13030, there
 *                     may be multiple subscribers
 */
#ifndef STANDIN_CUPTI_ACTIVITY_H
#define STANDIN_CUPTI_ACTIVITY_H

#include "test/standin/cupti_sharing.h"
#include "test/standin/standin.h"

enum {
    /* Each has its own activity records. The first API's are the first subscriber's. */
    MAX_SUBSCRIBERS = 2,
    LARGEST_RECORD = 256,
};

/* Two copies of the library in one process must not share these. */
#pragma GCC visibility push(hidden)

enum activity_api {
    FIRST_API = 1,
    SECOND_API,
};

/* Attaches this copy to the driver, which takes one, and refuses to mix the two APIs. */
CUptiResult cupti_use(enum activity_api api);
unsigned cupti_subscriber_index(CUpti_SubscriberHandle subscriber);
bool cupti_is_in_resource_callback(void);
void cupti_fail_fatally(void);
bool cupti_has_failed(void);

/* Whom a subscriber's buffers come from and go to. One form of each is set. */
struct buffer_functions {
    CUpti_BuffersCallbackRequestFunc request;
    CUpti_BuffersCallbackCompleteFunc complete;
    request_function_v2 *request_v2;
    complete_function_v2 *complete_v2;
};

void buffers_register(unsigned subscriber, struct buffer_functions functions);
void buffers_add(unsigned subscriber, const struct work *work);
void buffers_flush(bool forced);
size_t buffers_take_dropped(unsigned subscriber);
void buffers_finish_work(void);

/* NULL for the wall clock. */
void buffers_use_clock(CUpti_TimestampCallbackFunc clock);
uint64_t buffers_read_clock(void);

void activity_submit(const struct work *work);
void activity_reset(void);

#pragma GCC visibility pop

/* What the tool has registered, for a benchmark that plays CUPTI's part itself. */
CUpti_CallbackFunc standin_subscriber(void);
CUpti_BuffersCallbackRequestFunc standin_buffer_supplier(void);
CUpti_BuffersCallbackCompleteFunc standin_buffer_receiver(void);

/* Writes the record as the real library lays it out, and returns its size. `start` 0 means untimed.
 */
size_t activity_encode(uint8_t *out, const struct work *work, uint64_t start);

#endif
