/* A thread keeps up to two batches, so that it seldom needs the pool. */
#include "lib/runtime/memory/spares.h"

/* The version tells a batch that is still the newest from one that is so again. */
static struct spare *pop_batch(struct spare_pool *pool)
{
    for (;;) {
        struct cct_pair top = cct_pair_load(&pool->newest);
        struct spare *batch = (struct spare *)top.value;
        if (!batch ||
            cct_pair_replace(&pool->newest, top,
                             (struct cct_pair){(intptr_t)batch->next_batch, top.version + 1}))
            return batch;
    }
}

static void push_batch(struct spare_pool *pool, struct spare *batch)
{
    struct cct_pair top;
    do {
        top = cct_pair_load(&pool->newest);
        batch->next_batch = (struct spare *)top.value;
    } while (
        !cct_pair_replace(&pool->newest, top, (struct cct_pair){(intptr_t)batch, top.version + 1}));
}

static struct spare *make_batch(struct cct_arena *arena, size_t size)
{
    char *bytes = cct_arena_alloc(arena, SPARES_IN_BATCH * size + SPARES_ALIGNMENT);
    if (!bytes)
        return NULL;
    bytes += -(uintptr_t)bytes % SPARES_ALIGNMENT;
    struct spare *first = NULL;
    for (size_t i = SPARES_IN_BATCH; i-- > 0;) {
        struct spare *block = (void *)(bytes + i * size);
        block->next = first;
        first = block;
    }
    return first;
}

void spares_refill(struct spares *spares, struct spare_pool *pool, size_t size)
{
    spares->first = spares->full_batch ? spares->full_batch : pop_batch(pool);
    if (!spares->first)
        spares->first = make_batch(&spares->arena, size);
    spares->count = spares->first ? SPARES_IN_BATCH : 0;
    spares->full_batch = NULL;
}

void spares_set_aside(struct spares *spares, struct spare_pool *pool)
{
    if (spares->full_batch)
        push_batch(pool, spares->full_batch);
    spares->full_batch = spares->first;
    spares->first = NULL;
    spares->count = 0;
}
