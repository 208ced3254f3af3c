/* A bounded queue of a device's operations, earliest start first. A zeroed one is empty. */
#ifndef RUNTIME_BUSY_PENDING_H
#define RUNTIME_BUSY_PENDING_H

#include "lib/runtime/busy/work.h"

enum {
    MAX_PENDING = 1 << 16,
    PENDING_LANES = 4,
};

/* Work that has come in order. */
struct pending_lane {
    uint32_t first;
    uint32_t count;
    struct busy_work ring[MAX_PENDING];
};

/*
 * Most work comes in order, at least that of each thread or stream. Only what fits at the end of no
 * lane pays for a heap. Unused pages are never touched.
 */
struct pending {
    uint32_t count;
    /* The later lanes are empty. */
    uint32_t lanes_in_use;
    uint32_t heap_count;
    struct pending_lane lanes[PENDING_LANES];
    struct busy_work heap[MAX_PENDING];
};

HOT bool work_precedes(const struct busy_work *a, const struct busy_work *b)
{
    if (likely(a->start_ns != b->start_ns))
        return a->start_ns < b->start_ns;
    return a->id != b->id ? a->id < b->id : a->end_ns < b->end_ns;
}

static inline bool pending_is_full(const struct pending *queue)
{
    return queue->count == MAX_PENDING;
}

void pending_push_heap(struct pending *queue, const struct busy_work *work);
const struct busy_work *pending_pop_heap(struct pending *queue);

/* The queue must not be full. */
HOT void pending_add(struct pending *queue, const struct busy_work *work)
{
    queue->count++;
    for (uint32_t index = 0; index < PENDING_LANES; index++) {
        struct pending_lane *lane = &queue->lanes[index];
        uint32_t end = lane->first + lane->count;
        if (unlikely(lane->count == 0)) {
            end = lane->first = 0;
            queue->lanes_in_use = index < queue->lanes_in_use ? queue->lanes_in_use : index + 1;
        } else if (work_precedes(work, &lane->ring[(end - 1) % MAX_PENDING])) {
            continue;
        }
        lane->ring[end % MAX_PENDING] = *work;
        lane->count++;
        return;
    }
    pending_push_heap(queue, work);
}

/* Removes the earliest if it starts before then, or else gives NULL. It lasts until an addition. */
HOT const struct busy_work *pending_take(struct pending *queue, uint64_t before_ns)
{
    const struct busy_work *work = queue->heap_count ? queue->heap : NULL;
    struct pending_lane *from = NULL;
    for (struct pending_lane *lane = queue->lanes; lane < queue->lanes + queue->lanes_in_use;
         lane++) {
        if (lane->count && (!work || work_precedes(&lane->ring[lane->first], work))) {
            work = &lane->ring[lane->first];
            from = lane;
        }
    }
    if (!work || work->start_ns >= before_ns)
        return NULL;
    queue->count--;
    if (!from)
        return pending_pop_heap(queue);
    from->first = (from->first + 1) % MAX_PENDING;
    if (--from->count == 0 && from == &queue->lanes[queue->lanes_in_use - 1])
        queue->lanes_in_use--;
    return work;
}

#endif
