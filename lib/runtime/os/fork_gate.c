/*
 * Each side raises its own count and then reads the other's, so one always sees the other. Both
 * give up in the end, since either may hold a lock that a later fork handler needs.
 */
#include "lib/runtime/os/fork_gate.h"

#include "lib/runtime/os/bounded_wait.h"

static _Atomic unsigned threads_inside;
static _Atomic unsigned forks;

static _Thread_local struct {
    unsigned depth;
    /* Other fork handlers may make GPU calls. */
    bool forking;
} own __attribute__((tls_model("initial-exec")));

static void make_way(void)
{
    uint64_t deadline = cct_now_ns() + THREAD_WAIT_NS;
    for (bool waits = true; forks > 0 && waits; threads_inside++) {
        threads_inside--;
        waits = nap_before(deadline);
    }
}

void fork_gate_enter(void)
{
    if (own.depth++ > 0)
        return;
    threads_inside++;
    if (__builtin_expect(forks > 0, 0) && !own.forking)
        make_way();
}

void fork_gate_leave(void)
{
    if (--own.depth == 0)
        threads_inside--;
}

static void close_gate(void)
{
    uint64_t deadline = cct_now_ns() + THREAD_WAIT_NS;
    own.forking = true;
    forks++;
    while (threads_inside > (own.depth > 0) && nap_before(deadline))
        continue;
}

static void open_in_parent(void)
{
    forks--;
    own.forking = false;
}

static void open_in_child(void)
{
    threads_inside = own.depth > 0;
    forks = 0;
    own.forking = false;
}

/* The earliest handler runs last, when the program's own already hold their locks. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(close_gate, open_in_parent, open_in_child);
}
