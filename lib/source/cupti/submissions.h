/* The calls that are handing work to a device right now, on all threads. It takes no lock. */
#ifndef SOURCE_CUPTI_SUBMISSIONS_H
#define SOURCE_CUPTI_SUBMISSIONS_H

#include "lib/runtime/thread/thread.h"

struct submitter {
    _Atomic uint64_t since_ns;
    struct submitter *next;
    bool is_listed;
};

INLINE_SLOT_LOCAL(struct submitter, submitter_of)

void submissions_list(struct submitter *own);

/* For the slot's own thread: when its call began, or 0 once that has returned. */
HOT void submissions_note(struct thread *thread, uint64_t since_ns)
{
    struct submitter *own = submitter_of(thread);
    atomic_store_explicit(&own->since_ns, since_ns, memory_order_release);
    if (unlikely(!own->is_listed))
        submissions_list(own);
}

/* When the oldest began; the present moment if there is none. */
uint64_t submissions_oldest_ns(void);

#endif
