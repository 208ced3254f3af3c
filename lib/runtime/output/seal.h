/* The last step of a process: its profile gets its checksums, and its names are kept. */
#ifndef RUNTIME_OUTPUT_SEAL_H
#define RUNTIME_OUTPUT_SEAL_H

#include <stdatomic.h>
#include <stdbool.h>

/*
 * Call it after the last copy, when only the end or an exec is left. It takes no
 * lock and calls no malloc, and does nothing if the process has no profile or it is sealed.
 */
void seal_profile(void);

/* The process goes on after all, as when an exec has failed. Does nothing unless it is sealed. */
void seal_break(void);

extern _Atomic bool profile_is_sealed;
void seal_await_end(void);

/*
 * Follows each count, with no lock held. One that came too late for the file must not return to the
 * program: its thread waits for the process to end, and breaks the seal if that does not happen.
 */
static inline void seal_check(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (__builtin_expect(atomic_load_explicit(&profile_is_sealed, memory_order_relaxed), 0))
        seal_await_end();
}

#endif
