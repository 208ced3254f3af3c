/*
 * Nothing calls a fiber's first function. Its library puts a null or a poison there, or the address
 * of a function that ends the fiber, or calls it from a few instructions without unwind tables.
 * Damage can look like each of these, but it leaves the callers' frames above.
 */
#include "lib/runtime/capture/fiber_start.h"

#include "lib/runtime/capture/machine_code.h"

#include <pthread.h>

enum {
    /* Larger than nearly every frame, and short of the live part of a stack that lies above. */
    SEARCH_BYTES = 8192,
};

/* glibc keeps a thread's descriptor at the top of its stack, and a guard page below that stack. */
static bool is_on_threads_stack(struct thread_stack *known, uintptr_t sp)
{
    uintptr_t top = (uintptr_t)pthread_self() / PROBE_PAGE_SIZE * PROBE_PAGE_SIZE;
    if (probe_from(sp).end_page)
        return true;
    if (syscall(SYS_gettid) == getpid() || top + PROBE_PAGE_SIZE - sp > MAIN_STACK_GAP)
        return false;
    if (known->top != top)
        *known = (struct thread_stack){top, top};
    while (known->bottom > sp &&
           probe_read(&(struct probe){0}, known->bottom - PROBE_PAGE_SIZE, &(uintptr_t){0}))
        known->bottom -= PROBE_PAGE_SIZE;
    return known->bottom <= sp;
}

static bool has_no_frame_above(struct walk *walk, const struct origin *frame)
{
    struct probe code = {0};
    uintptr_t word;
    for (uintptr_t at = frame->sp;
         at - frame->sp < SEARCH_BYTES && probe_read(&walk->probe, at, &word); at += sizeof word) {
        word = strip_signature(word);
        if (code_map_has(&walk->sites->code, word) &&
            (code_follows_call(&code, word) || code_ends_fiber(&code, word) ||
             code_returns_from_signal(&code, word)))
            return false;
    }
    return true;
}

bool is_first_frame_of_fiber(struct walk *walk, const struct origin *frame)
{
    return HAVE_FAST_UNWINDER && frame->sp % sizeof(uintptr_t) == 0 &&
           !is_on_threads_stack(&walk->sites->thread_stack, frame->sp) &&
           walk_confirms(walk, frame, has_no_frame_above);
}
