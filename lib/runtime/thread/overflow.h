/* Where work is charged when its own row cannot be made: past the limit, or for want of room. */
#ifndef RUNTIME_THREAD_OVERFLOW_H
#define RUNTIME_THREAD_OVERFLOW_H

#include "lib/runtime/thread/thread.h"

/*
 * Gives the thread's overflow context, or 0. Until overflow_leave, what the thread adds to the
 * profile may come from the tables' reserves.
 */
cct_handle overflow_enter(struct thread *thread);
void overflow_leave(void);

/* Whether the profile has as many rows, or kinds of operation, as it may. */
static inline bool overflow_is_due(const struct cct_writer *writer)
{
    return cct_writer_exceeds(writer, CCT_ROWS, 1) || cct_writer_exceeds(writer, CCT_OPERATIONS, 1);
}

/* Warns once. */
void overflow_warn_of_limit(void);

#endif
