/* Gives an allocation its label, which a programming model tells only once the call has returned.
 */
#ifndef RUNTIME_EVENTS_ALLOCATION_LABEL_H
#define RUNTIME_EVENTS_ALLOCATION_LABEL_H

#include "lib/runtime/memory/allocations.h"
#include "lib/runtime/timeline/timeline_log.h"

struct made_allocation {
    struct allocation_key key;
    struct holder holder;
    struct counted counted;
    struct timeline_record in_timeline;
};

/* Call for each allocation that the thread makes. */
void allocation_label_expect(struct thread *thread, const struct made_allocation *made);

/* Does nothing unless the calling thread's latest allocation begins at `address`. */
void allocation_label(uintptr_t address, const char *label);

#endif
