/* Makes CUPTI hand over its records: on a timer, around a context's end, and at an ending. */
#ifndef SOURCE_CUPTI_FLUSH_H
#define SOURCE_CUPTI_FLUSH_H

#include "cct/base/hot.h"
#include "lib/source/cupti/activity.h"

/* Call once CUDA is up, so that our exit handler runs before its own. */
void flush_start(void);

/* As `flush`, `force` and `may_need_this_thread` of struct source. */
void flush_finished_work(void);
void flush_at_other_ending(void);
bool flush_may_need_this_thread(void);

/* The finished work. Of the callbacks, only an API's may. */
void flush_in_callback(void);

/* The same, and again for a moment if a short queue keeps the newest buffer from coming back. */
void flush_newest_buffer(void);

/* Call when a client starts to share CUPTI, whose buffers our flushes will then deliver too. */
void flush_note_sharer(void);

/* The last flush before the records become another client's. Not for callbacks. */
void flush_and_stop(void);

/* A kernel that was launched after the last buffer came, or an earlier one. */
extern _Atomic uint64_t flush_unanswered_ns;
/* The exit has begun, or a client shares CUPTI. */
extern _Atomic bool flush_may_need_handler;
void flush_renew_handler(void);

/*
 * Call when work was submitted: if an exit handler did that, it needs one more flush. `launched_ns`
 * is 0 unless the work is sure to have a record, as a kernel is.
 */
HOT void flush_expect_records(uint64_t launched_ns)
{
    uint64_t received_ns = atomic_load_explicit(&activity_received_ns, memory_order_relaxed);
    if (atomic_load_explicit(&flush_unanswered_ns, memory_order_relaxed) <= received_ns &&
        launched_ns > received_ns)
        atomic_store_explicit(&flush_unanswered_ns, launched_ns, memory_order_relaxed);
    if (unlikely(atomic_load_explicit(&flush_may_need_handler, memory_order_relaxed)))
        flush_renew_handler();
}

#endif
