/* A mutex whose holder cannot be cancelled, although it may open and close files. */
#ifndef CCT_BASE_LOCK_H
#define CCT_BASE_LOCK_H

#include <pthread.h>
#include <stdbool.h>

/* A zeroed lock is ready for use, as it is in glibc and musl. */
struct cct_lock {
    pthread_mutex_t mutex;
    int cancel_state;
};

static inline void cct_lock(struct cct_lock *lock)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&lock->mutex);
    lock->cancel_state = cancel_state;
}

static inline bool cct_try_lock(struct cct_lock *lock)
{
    if (pthread_mutex_trylock(&lock->mutex) != 0)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &lock->cancel_state);
    return true;
}

static inline void cct_unlock(struct cct_lock *lock)
{
    int cancel_state = lock->cancel_state;
    pthread_mutex_unlock(&lock->mutex);
    pthread_setcancelstate(cancel_state, &cancel_state);
}

#endif
