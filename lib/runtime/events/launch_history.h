/* What a thread's earlier calls say about its next: runs of launches, and waits after just one. */
#ifndef RUNTIME_EVENTS_LAUNCH_HISTORY_H
#define RUNTIME_EVENTS_LAUNCH_HISTORY_H

#include "lib/runtime/rows/rows.h"

/* Call both for each of the program's own calls: this one before its row is found. */
static inline void sequence_qualify(const struct sequence *sequence, enum cct_kind kind,
                                    struct row_attributes *attributes)
{
    if (kind == CCT_KERNEL && sequence->last_launch)
        attributes->traits |= CCT_CHAINED;
    else if (kind == CCT_SYNC && sequence->launches_since_wait == 1)
        attributes->source = row_site(sequence->last_launch);
}

static inline void sequence_advance(struct sequence *sequence, enum cct_kind kind,
                                    const struct row_ref *row)
{
    if (kind == CCT_MARK || kind == CCT_DRIVER_EVENT || kind == CCT_SUBALLOC ||
        kind == CCT_SUBALLOC_FREE)
        return;
    sequence->last_launch = kind == CCT_KERNEL ? row : NULL;
    if (kind == CCT_SYNC)
        sequence->launches_since_wait = 0;
    else if (kind == CCT_KERNEL || kind == CCT_GRAPH)
        sequence->launches_since_wait++;
}

#endif
