/* A bounded queue of a device's operations, earliest start first. A zeroed one is empty. */
#ifndef RUNTIME_BUSY_PENDING_H
#define RUNTIME_BUSY_PENDING_H

#include "lib/runtime/busy/work.h"

enum {
    MAX_PENDING = 1 << 16
};

/* Most work comes in order, and only the rest pays for a heap. Unused pages are never touched. */
struct pending {
    uint32_t first;
    uint32_t ring_count;
    uint32_t heap_count;
    /* Of the last that joined the ring. */
    uint64_t newest_start_ns;
    struct busy_work ring[MAX_PENDING];
    struct busy_work heap[MAX_PENDING];
};

static inline bool work_precedes(const struct busy_work *a, const struct busy_work *b)
{
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns;
    return a->id != b->id ? a->id < b->id : a->end_ns < b->end_ns;
}

static inline bool pending_is_full(const struct pending *queue)
{
    return queue->ring_count + queue->heap_count == MAX_PENDING;
}

void pending_push_heap(struct pending *queue, const struct busy_work *work);
const struct busy_work *pending_pop_heap(struct pending *queue);

/* The queue must not be full. */
static inline void pending_add(struct pending *queue, const struct busy_work *work)
{
    if (queue->ring_count == 0)
        queue->first = 0;
    uint32_t end = queue->first + queue->ring_count;
    if (work->start_ns <= queue->newest_start_ns && queue->ring_count > 0 &&
        work_precedes(work, &queue->ring[(end - 1) % MAX_PENDING])) {
        pending_push_heap(queue, work);
        return;
    }
    queue->ring[end % MAX_PENDING] = *work;
    queue->ring_count++;
    queue->newest_start_ns = work->start_ns;
}

/* Removes the earliest if it starts before then, or else gives NULL. It lasts until an addition. */
static inline const struct busy_work *pending_take(struct pending *queue, uint64_t before_ns)
{
    const struct busy_work *work = queue->ring_count ? &queue->ring[queue->first] : NULL;
    if (queue->heap_count && (!work || work_precedes(queue->heap, work)))
        return queue->heap->start_ns < before_ns ? pending_pop_heap(queue) : NULL;
    if (!work || work->start_ns >= before_ns)
        return NULL;
    queue->first = (queue->first + 1) % MAX_PENDING;
    queue->ring_count--;
    return work;
}

#endif
