/* Finds the row of an operation in a context, and counts in it. */
#ifndef RUNTIME_ROWS_ROWS_H
#define RUNTIME_ROWS_ROWS_H

#include "lib/runtime/output/seal.h"
#include "lib/runtime/rows/operation.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/rows/subscribers.h"
#include "lib/runtime/thread/thread.h"

#include <string.h>

/*
 * The thread's row in `context`, or in its overflow if that is 0 or there is no room for a row.
 * NULL, with the loss counted, if there is no room there either.
 */
struct row_ref *row_at(struct thread *thread, cct_handle context,
                       const struct operation *operation);

HOT bool row_is_of(const struct row_ref *row, cct_handle context, const struct operation *operation)
{
    return row->context == context && row->api == operation->api && row->kind == operation->kind &&
           row->error == operation->error &&
           row_attributes_equal(&row->attributes, &operation->attributes) &&
           (operation->name ? strcmp(row->kernel, operation->name) == 0 : !row->kernel[0]);
}

/* Call after adding a row, with its set of ranges. */
void row_was_added(uint32_t ranges);

void row_announce(const struct row_ref *row, const struct counted *counted);

HOT bool rows_are_announced(void)
{
    return subscriber_count || papi_extras;
}

/* Counts operations. Only for the thread that got the row, once it has left its slot. */
static inline void row_add(struct row_ref *row, const struct counted *counted)
{
    row_count(row, counted->count, counted->bytes, counted->api_ns);
    seal_check();
    if (rows_are_announced())
        row_announce(row, counted);
}

/* The same for one launch in a kernel's row, unless rows are announced. */
HOT void row_add_launch(struct row_ref *row, uint64_t api_ns)
{
    cct_row_count(row->stored, CCT_KERNEL, 1, 0, api_ns);
    row_changed(row->stored, CCT_BY_CALL);
    seal_check();
}

#endif
