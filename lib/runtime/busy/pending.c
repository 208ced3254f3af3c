/* The binary heap of the work that came out of order. */
#include "lib/runtime/busy/pending.h"

void pending_push_heap(struct pending *queue, const struct busy_work *work)
{
    uint32_t at = queue->heap_count++;
    for (; at > 0 && work_precedes(work, &queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
        queue->heap[at] = queue->heap[(at - 1) / 2];
    queue->heap[at] = *work;
}

/* The earliest is left in the place that the heap gives up. */
const struct busy_work *pending_pop_heap(struct pending *queue)
{
    struct busy_work *heap = queue->heap;
    uint32_t count = --queue->heap_count;
    struct busy_work moved = heap[count];
    heap[count] = heap[0];
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && work_precedes(&heap[child + 1], &heap[child]);
        if (!work_precedes(&heap[child], &moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return &heap[count];
}
