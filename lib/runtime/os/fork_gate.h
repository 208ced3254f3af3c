/*
 * Keeps a fork from happening while another thread holds, on our behalf, a lock that the child
 * would inherit: the loader's, libunwind's, or one of ours that is not process-local.
 */
#ifndef RUNTIME_OS_FORK_GATE_H
#define RUNTIME_OS_FORK_GATE_H

#include "cct/base/lock.h"

/* These nest. Entering waits for a fork that is under way, and a fork waits for those inside. */
void fork_gate_enter(void);
void fork_gate_leave(void);

/* Has `function` called in each forked child, from before the other constructors on. */
#define IN_FORKED_CHILD(function)                                                                  \
    __attribute__((constructor(101))) static void watch_forks(void)                                \
    {                                                                                              \
        pthread_atfork(NULL, NULL, function);                                                      \
    }

static inline void gated_lock(struct cct_lock *lock)
{
    fork_gate_enter();
    cct_lock(lock);
}

static inline void gated_unlock(struct cct_lock *lock)
{
    cct_unlock(lock);
    fork_gate_leave();
}

#endif
