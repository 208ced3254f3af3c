/* Finds the row of an operation in a context, and counts in it. */
#ifndef RUNTIME_ROWS_ROWS_H
#define RUNTIME_ROWS_ROWS_H

#include "lib/runtime/output/seal.h"
#include "lib/runtime/rows/operation.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/rows/subscribers.h"
#include "lib/runtime/thread/thread.h"

/*
 * The thread's row in `context`, or in its overflow if that is 0 or there is no room for a row.
 * NULL, with the loss counted, if there is no room there either.
 */
struct row_ref *row_at(struct thread *thread, cct_handle context,
                       const struct operation *operation);

/* Call after adding a row, with its set of ranges. */
void row_was_added(uint32_t ranges);

void row_announce(const struct row_ref *row, const struct counted *counted);

/* Counts operations. Only for the thread that got the row, once it has left its slot. */
static inline void row_add(struct row_ref *row, const struct counted *counted)
{
    cct_row_count(row->stored, row->kind, counted->count, counted->bytes, counted->api_ns);
    seal_check();
    if (subscriber_count || papi_extras)
        row_announce(row, counted);
}

#endif
