/* Passes changes of rows on to the running values that the process's own readers have asked for. */
#ifndef RUNTIME_PROCESS_WATCHED_H
#define RUNTIME_PROCESS_WATCHED_H

#include "cct/write/watch.h"

/* The enum cct_author of every watch. It stays 0 in a process that does not read its values. */
extern _Atomic unsigned watched_authors;

/* Each reader adds to a set of its own, under its own lock. */
cct_watches_opener watched_open_for_papi;
cct_watches_opener watched_open_for_api;

void watched_update(const struct cct_row *row, enum cct_author author);

/* Follows every change to a metric in a row. It takes no lock. */
static inline void row_changed(const struct cct_row *row, enum cct_author author)
{
    /* Only the compiler is held back: whoever sets a flag has the kernel order every thread. */
    atomic_signal_fence(memory_order_seq_cst);
    if (__builtin_expect(atomic_load_explicit(&watched_authors, memory_order_relaxed) & author, 0))
        watched_update(row, author);
}

#endif
