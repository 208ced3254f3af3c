/* What a thread's earlier calls say about its next: runs of launches, and waits after just one. */
#ifndef RUNTIME_EVENTS_HISTORY_H
#define RUNTIME_EVENTS_HISTORY_H

#include "lib/runtime/rows/operation.h"
#include "lib/runtime/thread/thread.h"

struct launch_history {
    uint64_t generation;
    /* NULL unless the thread's latest GPU call launched a kernel. */
    const struct row_ref *last_launch;
    uint64_t launches_since_wait;
    /* Where the row that is likely to be launched next is noted, or NULL. */
    struct row_ref **next_launch;
};

INLINE_SLOT_LOCAL(struct launch_history, history_of)

HOT void history_apply(struct thread *thread, enum cct_kind kind, struct row_attributes *attributes)
{
    struct launch_history *history = history_of(thread);
    if (unlikely(history->generation != thread->generation))
        *history = (struct launch_history){.generation = thread->generation};
    if (kind == CCT_KERNEL && history->last_launch)
        attributes->traits |= CCT_CHAINED;
    else if (kind == CCT_SYNC && history->launches_since_wait == 1)
        attributes->source = row_site(history->last_launch);
}

/* Only at a call's end is it known whether it failed, or was captured and ran nothing. */
HOT void history_extend(struct thread *thread, enum cct_kind kind, const struct row_ref *row)
{
    struct launch_history *history = history_of(thread);
    if (kind == CCT_MARK || kind == CCT_DRIVER_EVENT || kind == CCT_SUBALLOC ||
        kind == CCT_SUBALLOC_FREE || kind == CCT_COMPILE)
        return;
    history->last_launch = kind == CCT_KERNEL ? row : NULL;
    if (kind == CCT_SYNC)
        history->launches_since_wait = 0;
    else if (kind == CCT_KERNEL || kind == CCT_GRAPH)
        history->launches_since_wait++;
}

#endif
