/* Takes a call from its stack to its row, and tells each part of the runtime that follows calls. */
#include "lib/runtime/events/call.h"

#include "lib/runtime/ranges/ranges.h"
#include "lib/runtime/rows/rows.h"
#include "lib/runtime/timeline/timeline.h"

/* What a thread's earlier calls say about its next: runs of launches, and waits after just one. */
struct launch_history {
    uint64_t generation;
    /* NULL unless the thread's latest GPU call launched a kernel. */
    const struct row_ref *last_launch;
    uint64_t launches_since_wait;
};

SLOT_LOCAL(struct launch_history, history_of)

static void apply_history(struct thread *thread, struct operation *operation)
{
    struct launch_history *history = history_of(thread);
    if (history->generation != thread->generation)
        *history = (struct launch_history){.generation = thread->generation};
    if (operation->kind == CCT_KERNEL && history->last_launch)
        operation->attributes.traits |= CCT_CHAINED;
    else if (operation->kind == CCT_SYNC && history->launches_since_wait == 1)
        operation->attributes.source = row_site(history->last_launch);
}

/* Only at a call's end is it known whether it failed, or was captured and ran nothing. */
static void extend_history(const struct call *call)
{
    struct launch_history *history = history_of(call->thread);
    enum cct_kind kind = call->operation.kind;
    if (kind == CCT_MARK || kind == CCT_DRIVER_EVENT || kind == CCT_SUBALLOC ||
        kind == CCT_SUBALLOC_FREE || kind == CCT_COMPILE)
        return;
    history->last_launch = kind == CCT_KERNEL ? call->row : NULL;
    if (kind == CCT_SYNC)
        history->launches_since_wait = 0;
    else if (kind == CCT_KERNEL || kind == CCT_GRAPH)
        history->launches_since_wait++;
}

static void locate(struct call *call, const struct origin *origin)
{
    bool paused = recording_paused;
    call->operation.attributes.ranges = paused ? 0 : ranges_current(call->thread);
    call->context = paused ? PAUSED_CONTEXT : capture_context(&call->thread->capture, origin);
    enum cct_kind kind = call->operation.kind;
    if (paused && (kind_allocates(kind) || kind == CCT_SUBALLOC))
        call->holder_context = capture_context(&call->thread->capture, origin);
    apply_history(call->thread, &call->operation);
}

void call_begin(struct call *call, const struct origin *origin)
{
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
        call->row = row_at(call->thread, call->context, &call->operation);
    thread_leave(call->thread);
}

void call_find_row(struct call *call)
{
    struct thread *thread = call->thread ? thread_enter_or_drop() : NULL;
    call->has_sought_row = true;
    call->row = thread ? row_at(thread, call->context, &call->operation) : NULL;
    if (thread)
        thread_leave(thread);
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

/* The count is last, since it runs the program's callbacks, which may call the GPU or fork. */
void call_end(struct call *call, const struct counted *counted)
{
    if (!call->thread)
        return;
    if (counted && !call->has_sought_row)
        call_find_row(call);
    if (!call->outer)
        extend_history(call);
    struct row_ref *row = call->row;
    if (timeline_is_on && row && call->start_ns && !call->outer)
        call->in_timeline = timeline_call(call->in_timeline, row->index, call->start_ns, call->ns);
    if (!row || !counted)
        return;
    if (kind_allocates(row->kind))
        allocation_add((struct allocation_key){call->space, counted->operands.target},
                       counted->bytes, call_holder(call), call->scope);
    row_add(row, counted);
}
