/* A thread slot: one thread's tree and caches, passed on to another thread after it exits. */
#ifndef RUNTIME_THREAD_H
#define RUNTIME_THREAD_H

#include "lib/runtime/capture/capture.h"

enum thread_state {
    /* Also what a forked child finds in its parent's slots. */
    THREAD_UNATTACHED,
    THREAD_IDLE,
    THREAD_BUSY,
};

/* A call between its entry and exit callbacks. */
struct open_call {
    struct tally *tally;
    uint64_t id;
    uint64_t start_ns;
    uint64_t bytes;
    uint64_t allocation_serial;
    /* False for a call that is only captured into a graph, or is counted from its records. */
    bool counts;
};

enum {
    MAX_OPEN_CALLS = 4
};

struct thread {
    enum thread_state state;
    int saved_errno;
    int *errno_location;
    struct capture capture;
    struct cct_map operations;
    struct cct_map tallies;
    struct cct_arena arena;
    /* A ring, so that a call that never returns costs nothing. */
    struct open_call calls[MAX_OPEN_CALLS];
    unsigned newest_call;
    struct thread *next_free;
};

/* Initial-exec, because in a loaded library the other models call malloc on first use. */
extern _Thread_local struct thread *this_thread __attribute__((tls_model("initial-exec")));

struct thread *thread_attach(void);

/*
 * Claims the calling thread's slot until thread_leave, which also restores errno. NULL if nothing
 * can be recorded, or if the slot is claimed: we were re-entered from a signal handler or malloc.
 */
static inline struct thread *thread_enter(void)
{
    struct thread *thread = this_thread;
    if (__builtin_expect(!thread || thread->state != THREAD_IDLE, 0)) {
        thread = thread_attach();
        if (!thread)
            return NULL;
    }
    thread->state = THREAD_BUSY;
    atomic_signal_fence(memory_order_seq_cst);
    thread->saved_errno = *thread->errno_location;
    return thread;
}

static inline void thread_leave(struct thread *thread)
{
    *thread->errno_location = thread->saved_errno;
    atomic_signal_fence(memory_order_seq_cst);
    thread->state = THREAD_IDLE;
}

#endif
