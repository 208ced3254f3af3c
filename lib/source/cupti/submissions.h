/* The calls that are handing work to a device right now, on all threads. It takes no lock. */
#ifndef SOURCE_CUPTI_SUBMISSIONS_H
#define SOURCE_CUPTI_SUBMISSIONS_H

#include "lib/runtime/thread/thread.h"

/* For the slot's own thread: when its call began, or 0 once that has returned. */
void submissions_note(struct thread *thread, uint64_t since_ns);

/* When the oldest began; the present moment if there is none. */
uint64_t submissions_oldest_ns(void);

#endif
