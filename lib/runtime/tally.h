/* Where every source reports: a vendor-neutral operation becomes a row on its call path. */
#ifndef RUNTIME_TALLY_H
#define RUNTIME_TALLY_H

#include "cct/row.h"
#include "lib/runtime/thread.h"

struct operation {
    enum cct_kind kind;
    /* The call that the source saw. Known by its address, so it must never change or move. */
    const char *api;
    /* The kernel's name as the driver gives it, or NULL. Copied. */
    const char *kernel;
};

/* One operation in one context. It never moves or goes away. */
struct tally {
    struct cct_row *row;
    const char *api;
    cct_handle context;
    enum cct_kind kind;
};

/* The thread's tally in `context`. NULL, with the loss counted, if that is 0 or cannot be stored.
 */
struct tally *tally_at(struct thread *thread, cct_handle context,
                       const struct operation *operation);

/* The calling thread's tally in the context of `origin`; NULL likewise. */
struct tally *tally_here(const struct origin *origin, const struct operation *operation);

/* Counts one call that returned. Only for the thread that got the tally. */
static inline void tally_count(struct tally *tally, uint64_t bytes, uint64_t api_ns)
{
    cct_row_count(tally->row, tally->kind, 1, bytes, api_ns);
}

#endif
