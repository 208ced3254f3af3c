/* One call path allocates under many labels, so the call moves to a row that has its label. */
#include "lib/runtime/events/allocation_label.h"

#include "lib/runtime/events/label_names.h"
#include "lib/runtime/rows/rows.h"
#include "lib/runtime/timeline/timeline.h"

SLOT_LOCAL(struct made_allocation, latest_of)

void allocation_label_expect(struct thread *thread, const struct made_allocation *made)
{
    *latest_of(thread) = *made;
}

/* NULL if there is no room for it: the call is better left on its path than under <overflow>. */
static struct row_ref *labelled_row(struct thread *thread, const struct row_ref *row,
                                    const char *label)
{
    char cut[RANGE_NAME_SIZE];
    range_name_copy(cut, label);
    struct operation operation = {row->kind, row->api, label_stored(thread, cut, NULL),
                                  row->attributes, NULL};
    struct row_ref *found = operation.name ? row_at(thread, row->context, &operation) : NULL;
    return found && found != row && found->context == row->context ? found : NULL;
}

static void move_call(const struct made_allocation *made, struct row_ref *to)
{
    const struct counted *counted = &made->counted;
    row_count(to, counted->count, counted->bytes, counted->api_ns);
    row_count(made->holder.row, -counted->count, -counted->bytes, -counted->api_ns);
    if (made->in_timeline.record)
        timeline_call(made->in_timeline, to->index, 0, counted->api_ns);
}

void allocation_label(uintptr_t address, const char *label)
{
    /* A thread that has made no GPU call has no slot, and must not open the profile for one. */
    struct thread *thread = this_thread;
    if (!thread || thread->state != THREAD_IDLE || !latest_of(thread)->holder.row ||
        latest_of(thread)->key.address != address || !thread_enter())
        return;
    struct made_allocation made = *latest_of(thread);
    latest_of(thread)->holder.row = NULL;
    struct row_ref *row = labelled_row(thread, made.holder.row, label);
    thread_leave(thread);
    if (!row || !allocation_pass_on(made.key, made.holder.row, row))
        return;
    if (!made.holder.is_paused)
        move_call(&made, row);
    seal_check();
}
