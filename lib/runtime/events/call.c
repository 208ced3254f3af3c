/* Takes a call from its stack to its row, and tells each part of the runtime that follows calls. */
#include "lib/runtime/events/call.h"

#include "lib/runtime/events/allocation_label.h"
#include "lib/runtime/events/labels.h"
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

static inline struct launch_history *current_history(struct thread *thread)
{
    struct launch_history *history = history_of(thread);
    if (history->generation != thread->generation)
        *history = (struct launch_history){.generation = thread->generation};
    return history;
}

static void apply_history(struct thread *thread, struct operation *operation)
{
    const struct launch_history *history = current_history(thread);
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

void call_begin_launch(struct call *call, const struct origin *origin)
{
    struct thread *thread = open_labels || recording_paused ? NULL : thread_enter();
    if (!thread) {
        call_begin(call, origin);
        return;
    }
    call->thread = thread;
    call->operation.attributes.ranges = ranges_current(thread);
    if (current_history(thread)->last_launch)
        call->operation.attributes.traits |= CCT_CHAINED;
    call->context = capture_context(&thread->capture, origin);
    call->has_sought_row = true;
    call->row = row_at(thread, call->context, &call->operation);
    thread_leave(thread);
}

void call_end_launch(struct call *call)
{
    struct counted counted = {.count = 1, .api_ns = call->ns};
    if (!call->row || timeline_is_on) {
        call_end(call, &counted);
        return;
    }
    struct launch_history *history = history_of(call->thread);
    history->last_launch = call->row;
    history->launches_since_wait++;
    row_add(call->row, &counted);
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
        extend_history(call);
    struct row_ref *row = call->row;
    if (timeline_is_on && row && call->start_ns && !call->outer)
        call->in_timeline = timeline_call(call->in_timeline, row->index, call->start_ns, call->ns);
    if (!row || !counted)
        return;
    if (kind_allocates(row->kind))
        add_allocation(call, counted);
    row_add(row, counted);
}
