/*
 * One set-associative table for the process, since a node may outlive its thread, and nothing tells
 * us when it dies. A thread's nodes go round the sets in turn, so the oldest are forgotten first.
 */
#include "lib/source/pytorch/nodes.h"

#include "cct/base/pages.h"
#include "lib/runtime/process/process_local.h"

#include <stdatomic.h>

enum {
    SET_BITS = 16,
    SETS = 1U << SET_BITS,
    /* As many as fit in a cache line. */
    WAYS = 5,
    /* Of a key. The other bits hold the thread. */
    SEQUENCE_BITS = 38,
};

#define NO_KEY UINT64_C(0)
#define BEING_WRITTEN UINT64_C(1)

struct set {
    _Atomic uint64_t keys[WAYS];
    _Atomic cct_handle contexts[WAYS];
    _Atomic uint32_t turn;
};

#define TABLE_SIZE (SETS * sizeof(struct set))

PROCESS_LOCAL(struct set *_Atomic, table)

/* A node whose numbers do not fit has none. AccumulateGrad, whose number is 2^64 - 1, is one. */
static uint64_t key_of(struct node_id node)
{
    if (!node.thread_id || node.thread_id >> (64U - SEQUENCE_BITS) ||
        node.sequence_nr >> SEQUENCE_BITS)
        return NO_KEY;
    return node.thread_id << SEQUENCE_BITS | node.sequence_nr;
}

/* Multiples of the golden ratio keep the starts of successive threads far apart. */
static struct set *set_of(struct set *sets, struct node_id node)
{
    uint64_t start = node.thread_id * UINT64_C(0x9E3779B97F4A7C15) >> (64U - SET_BITS);
    return &sets[(start + node.sequence_nr) % SETS];
}

static struct set *create_table(void)
{
    struct set *sets = process_private_pages(TABLE_SIZE);
    struct set *rival = NULL;
    if (!sets || atomic_compare_exchange_strong(table(), &rival, sets))
        return sets;
    cct_pages_free(sets, TABLE_SIZE);
    return rival;
}

void nodes_remember(struct node_id node, cct_handle context)
{
    struct set *sets = *table();
    if (!sets)
        sets = create_table();
    uint64_t key = key_of(node);
    if (!sets || key == NO_KEY)
        return;
    struct set *set = set_of(sets, node);
    uint32_t way = atomic_fetch_add_explicit(&set->turn, 1, memory_order_relaxed) % WAYS;
    /* Two writers in one place could pair one's key with the other's context. */
    if (atomic_exchange(&set->keys[way], BEING_WRITTEN) == BEING_WRITTEN)
        return;
    atomic_store_explicit(&set->contexts[way], context, memory_order_release);
    atomic_store_explicit(&set->keys[way], key, memory_order_release);
}

cct_handle nodes_context(struct node_id node)
{
    struct set *sets = *table();
    uint64_t key = key_of(node);
    if (!sets || key == NO_KEY)
        return 0;
    struct set *set = set_of(sets, node);
    for (size_t way = 0; way < WAYS; way++) {
        if (set->keys[way] != key)
            continue;
        cct_handle context = set->contexts[way];
        /* No key comes back, so if it is still there, the context was its own. */
        return set->keys[way] == key ? context : 0;
    }
    return 0;
}
