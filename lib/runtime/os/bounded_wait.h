/* Waits for other threads that always end, since the other thread may be waiting for this one. */
#ifndef RUNTIME_OS_BOUNDED_WAIT_H
#define RUNTIME_OS_BOUNDED_WAIT_H

#include "cct/base/clock.h"
#include "cct/base/lock.h"

#include <semaphore.h>
#include <stdbool.h>

/* Longer than a busy machine keeps a thread from running. */
#define THREAD_WAIT_NS (2 * CCT_NS_PER_SECOND)

/* Sleeps for a moment, or returns false if the deadline has passed. Is no cancellation point. */
bool nap_before(uint64_t deadline_ns);

/* Takes the lock, or returns false if the deadline passes first. */
bool lock_before(struct cct_lock *lock, uint64_t deadline_ns);

/* Naps while the condition holds, for at most that long. */
#define WAIT_WHILE(condition, ns)                                                                  \
    for (uint64_t wait_end = cct_now_ns() + (ns); (condition) && nap_before(wait_end);)            \
    continue

/* For our own threads. False if nothing was posted for that long. */
bool await_post(sem_t *semaphore, int64_t ns);

#endif
