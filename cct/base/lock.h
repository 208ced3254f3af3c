/* A mutex whose holder cannot be cancelled, although it may open and close files. */
#ifndef CCT_BASE_LOCK_H
#define CCT_BASE_LOCK_H

#include "cct/base/keep.h"

#include <pthread.h>
#include <stdbool.h>

/* A zeroed lock is ready for use, as it is in glibc and musl. */
struct cct_lock {
    pthread_mutex_t mutex;
    int cancel_state;
};

static inline void cct_lock(struct cct_lock *lock)
{
    int cancel_state = disable_cancellation();
    pthread_mutex_lock(&lock->mutex);
    lock->cancel_state = cancel_state;
}

static inline bool cct_try_lock(struct cct_lock *lock)
{
    if (pthread_mutex_trylock(&lock->mutex) != 0)
        return false;
    lock->cancel_state = disable_cancellation();
    return true;
}

static inline void cct_unlock(struct cct_lock *lock)
{
    int cancel_state = lock->cancel_state;
    pthread_mutex_unlock(&lock->mutex);
    restore_cancellation(&cancel_state);
}

#endif
