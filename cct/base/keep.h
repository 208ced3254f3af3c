/* Leaves a thread of the program's as it was found. Each of these holds until its block ends. */
#ifndef CCT_BASE_KEEP_H
#define CCT_BASE_KEEP_H

#include <errno.h>
#include <pthread.h>

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}

#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

static inline int disable_cancellation(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void restore_cancellation(const int *state)
{
    pthread_setcancelstate(*state, &(int){0});
}

/* A thread that is cancelled inside gpucct would leave locks held and descriptors open. */
#define DEFER_CANCELLATION                                                                         \
    __attribute__((cleanup(restore_cancellation), unused)) const int cancel_state =                \
        disable_cancellation()

#endif
