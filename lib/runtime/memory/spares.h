/*
 * Blocks of one type that are used again without a lock. They are never unmapped, and only their
 * `struct spare` is written here, so a thread may go on reading one that has been given back.
 */
#ifndef RUNTIME_MEMORY_SPARES_H
#define RUNTIME_MEMORY_SPARES_H

#include "cct/base/pages.h"
#include "cct/base/pair.h"

enum {
    SPARES_IN_BATCH = 128,
    /* A batch starts on a cache line. */
    SPARES_ALIGNMENT = 64,
};

/* A block's first member. */
struct spare {
    struct spare *next;
    struct spare *_Atomic next_batch;
};

/* The batches that threads have left over, as one does that releases what another allocates. */
struct spare_pool {
    struct cct_shared_pair newest;
};

/* One thread's own. Like a pool, it begins zeroed. */
struct spares {
    struct spare *first;
    uint32_t count;
    struct spare *full_batch;
    struct cct_arena arena;
};

/* For the two below, when the thread's own batch is empty or full. */
void spares_refill(struct spares *spares, struct spare_pool *pool, size_t size);
void spares_set_aside(struct spares *spares, struct spare_pool *pool);

/* NULL when memory is short. `size` is always the same. */
static inline void *spares_take(struct spares *spares, struct spare_pool *pool, size_t size)
{
    if (!spares->first)
        spares_refill(spares, pool, size);
    struct spare *block = spares->first;
    if (!block)
        return NULL;
    spares->first = block->next;
    spares->count--;
    return block;
}

static inline void spares_give(struct spares *spares, struct spare_pool *pool, struct spare *block)
{
    if (spares->count == SPARES_IN_BATCH)
        spares_set_aside(spares, pool);
    block->next = spares->first;
    spares->first = block;
    spares->count++;
}

#endif
