/* glibc keeps a thread's descriptor at the top of its stack, and a guard page below that stack. */
#include "lib/runtime/capture/thread_stack.h"

#include "cct/base/keep.h"
#include "lib/runtime/os/probe.h"

#include <pthread.h>

static struct thread_stack top_of_stack(uintptr_t thread)
{
    /* The first thread's descriptor lies elsewhere. */
    if (syscall(SYS_gettid) == getpid())
        return (struct thread_stack){.thread = thread, .is_whole = true};
    uintptr_t page = thread / PROBE_PAGE_SIZE * PROBE_PAGE_SIZE;
    return (struct thread_stack){page, page + PROBE_PAGE_SIZE, thread, false};
}

bool thread_stack_has(struct thread_stack *known, uintptr_t sp)
{
    KEEP_ERRNO;
    uintptr_t thread = (uintptr_t)pthread_self();
    struct probe first = probe_from(sp);
    if (first.end_page)
        *known = (struct thread_stack){first.first_page * PROBE_PAGE_SIZE,
                                       first.end_page * PROBE_PAGE_SIZE, thread, true};
    else if (known->thread != thread)
        *known = top_of_stack(thread);
    while (!known->is_whole && known->bottom > sp && known->top - sp <= MAIN_STACK_GAP) {
        known->is_whole =
            !probe_read(&(struct probe){0}, known->bottom - PROBE_PAGE_SIZE, &(uintptr_t){0});
        known->bottom -= known->is_whole ? 0 : PROBE_PAGE_SIZE;
    }
    return sp >= known->bottom && sp < known->top;
}
