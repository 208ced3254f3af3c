/* Takes a call from its stack to its row, and tells each part of the runtime that follows calls. */
#include "lib/runtime/events/call.h"

#include "lib/runtime/events/allocation_label.h"
#include "lib/runtime/events/history.h"
#include "lib/runtime/events/labels.h"
#include "lib/runtime/ranges/ranges.h"
#include "lib/runtime/rows/rows.h"
#include "lib/runtime/timeline/timeline.h"

PLACE_SLOT_LOCAL(history_of);

static void locate(struct call *call, const struct origin *origin)
{
    bool paused = recording_paused;
    call->operation.attributes.ranges = paused ? 0 : ranges_current(call->thread);
    call->context = paused ? PAUSED_CONTEXT : capture_context(&call->thread->capture, origin);
    enum cct_kind kind = call->operation.kind;
    if (paused && (kind_allocates(kind) || kind == CCT_SUBALLOC))
        call->holder_context = capture_context(&call->thread->capture, origin);
    history_apply(call->thread, kind, &call->operation.attributes);
}

static struct row_ref *row_of(struct thread *thread, const struct call *call)
{
    if (!open_labels)
        return row_at(thread, call->context, &call->operation);
    struct operation labelled = call->operation;
    labelled.name = labels_name_of(thread, &labelled);
    return row_at(thread, call->context, &labelled);
}

void call_begin(struct call *call, const struct origin *origin)
{
    if (open_labels)
        labels_open_ranges();
    call->thread = thread_enter_or_drop();
    if (!call->thread)
        return;
    if (call->outer) {
        call->context = call->outer->context;
        call->operation.attributes.ranges = call->outer->operation.attributes.ranges;
    } else {
        locate(call, origin);
    }
    call->has_sought_row =
        call->needs_row || (cct_kind_is_timed(call->operation.kind) && !call->is_named_later);
    if (call->has_sought_row)
        call->row = row_of(call->thread, call);
    thread_leave(call->thread);
}

void call_find_row(struct call *call)
{
    struct thread *thread = call->thread ? thread_enter_or_drop() : NULL;
    call->has_sought_row = true;
    call->row = thread ? row_of(thread, call) : NULL;
    if (thread)
        thread_leave(thread);
}

const char *call_label(const struct call *call)
{
    struct thread *thread = open_labels && call->thread ? thread_enter() : NULL;
    if (!thread)
        return NULL;
    const char *name = labels_name_of(thread, &call->operation);
    thread_leave(thread);
    return name != call->operation.name ? name : NULL;
}

/* A pause leaves out the call, but its memory may still be held when the pause ends. */
struct holder call_holder(const struct call *call)
{
    if (!call->row || !row_is_paused(call->row))
        return (struct holder){call->row, false};
    struct thread *thread = thread_enter_or_drop();
    if (!thread)
        return (struct holder){0};
    struct operation operation = call->operation;
    operation.attributes.ranges = ranges_current(thread);
    struct row_ref *row = row_at(thread, call->holder_context, &operation);
    thread_leave(thread);
    return (struct holder){row, true};
}

__attribute__((noinline)) static void add_allocation(const struct call *call,
                                                     const struct counted *counted)
{
    struct made_allocation made = {
        {call->space, counted->operands.target}, call_holder(call), *counted, call->in_timeline};
    allocation_add(made.key, counted->bytes, made.holder, call->scope);
    allocation_label_expect(call->thread, &made);
}

/* The count is last, since it runs the program's callbacks, which may call the GPU or fork. */
void call_end(struct call *call, const struct counted *counted)
{
    if (!call->thread)
        return;
    if (counted && !call->has_sought_row)
        call_find_row(call);
    if (!call->outer)
        history_extend(call->thread, call->operation.kind, call->row);
    struct row_ref *row = call->row;
    if (timeline_is_on && row && call->start_ns && !call->outer)
        call->in_timeline = timeline_call(call->in_timeline, row->index, call->start_ns, call->ns);
    if (!row || !counted)
        return;
    if (kind_allocates(row->kind))
        add_allocation(call, counted);
    row_add(row, counted);
}
