/* Polls, which needs no lock, and so works in signal handlers and around a fork. */
#include "lib/runtime/os/bounded_wait.h"

#include "cct/base/keep.h"

enum {
    NAP_NS = 100000
};

bool nap_before(uint64_t deadline_ns)
{
    if (cct_now_ns() >= deadline_ns)
        return false;
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    return true;
}

bool lock_before(struct cct_lock *lock, uint64_t deadline_ns)
{
    while (!cct_try_lock(lock)) {
        if (!nap_before(deadline_ns))
            return false;
    }
    return true;
}

bool await_post(sem_t *semaphore, int64_t ns)
{
    struct timespec deadline = cct_ns_timespec((int64_t)cct_clock_ns(CLOCK_REALTIME) + ns);
    return sem_timedwait(semaphore, &deadline) == 0;
}
