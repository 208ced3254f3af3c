/* Tells the calling thread's own stack, which stays mapped, from a fiber's or a signal handler's.
 */
#ifndef RUNTIME_CAPTURE_THREAD_STACK_H
#define RUNTIME_CAPTURE_THREAD_STACK_H

#include <stdbool.h>
#include <stdint.h>

/* As much of it as has been found, all of which can be read. Zeroed, it knows nothing. */
struct thread_stack {
    uintptr_t bottom;
    uintptr_t top;
    /* Its thread's pthread_t. */
    uintptr_t thread;
    /* No more of it will be found below. */
    bool is_whole;
};

/* `sp` is on a live stack. It makes system calls only for a place that is deeper than any before.
 */
bool thread_stack_has(struct thread_stack *known, uintptr_t sp);

#endif
