/* What each operation of a graph's instance does from some call on. Not thread-safe. */
#ifndef SOURCE_CUPTI_REVISIONS_H
#define SOURCE_CUPTI_REVISIONS_H

#include "lib/source/cupti/node_work.h"

struct revision {
    struct node_work work;
    /* It holds for the replays whose correlation ids come after this. */
    uint32_t since;
    /* It comes from the node at the same place in another graph, and the call did not name it. */
    bool is_paired;
};

void revision_add(uint64_t operation, const struct revision *next);

/* The last before the replay. Leaves `found` as it is if there is none. */
void revision_find(uint64_t operation, uint32_t replay, struct revision *found);

#endif
