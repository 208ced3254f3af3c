/*
 * call_begin and call_end with less to decide, for the commonest call: one launch of a named
 * kernel, which is no step of another call. One that turns out to be something else ends with
 * call_end.
 */
#ifndef RUNTIME_EVENTS_LAUNCH_H
#define RUNTIME_EVENTS_LAUNCH_H

#include "lib/runtime/events/call.h"
#include "lib/runtime/events/history.h"
#include "lib/runtime/events/labels.h"
#include "lib/runtime/ranges/ranges.h"
#include "lib/runtime/rows/rows.h"

/*
 * Programs launch in loops, so the row that followed the last one before is a good guess. Checking
 * it need not wait for the capture, as a search would, and long loops do not outgrow it.
 */
HOT struct row_ref *launch_row(struct thread *thread, const struct call *call)
{
    struct row_ref **guess = history_of(thread)->next_launch;
    struct row_ref *row = guess ? *guess : NULL;
    if (unlikely(!row || !row_is_of(row, call->context, &call->operation))) {
        row = row_at(thread, call->context, &call->operation);
        if (guess)
            *guess = row;
    }
    history_of(thread)->next_launch = row ? &row->next_launch : NULL;
    return row;
}

HOT void call_begin_launch(struct call *call, const struct origin *origin)
{
    struct thread *thread = unlikely(open_labels || recording_paused) ? NULL : thread_enter();
    if (unlikely(!thread)) {
        call_begin(call, origin);
        return;
    }
    call->thread = thread;
    call->operation.attributes.ranges = ranges_current(thread);
    history_apply(thread, CCT_KERNEL, &call->operation.attributes);
    call->context = capture_context(&thread->capture, origin);
    call->has_sought_row = true;
    call->row = launch_row(thread, call);
    thread_leave(thread);
}

HOT void call_end_launch(struct call *call)
{
    if (unlikely(!call->row || timeline_is_on || rows_are_announced())) {
        call_end(call, &(struct counted){.count = 1, .api_ns = call->ns});
        return;
    }
    history_extend(call->thread, CCT_KERNEL, call->row);
    row_add_launch(call->row, call->ns);
}

#endif
