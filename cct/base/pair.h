/* Two words that change together in one step, without a lock. */
#ifndef CCT_BASE_PAIR_H
#define CCT_BASE_PAIR_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* `version` says which state of things `value` belongs to. */
struct cct_pair {
    int64_t value;
    int64_t version;
};

/* C11's atomic structs would need libatomic, which may take a lock. */
struct cct_shared_pair {
    alignas(2 * sizeof(int64_t)) _Atomic int64_t value;
    _Atomic int64_t version;
};

/* The words may be of two different moments. A replacement of such a pair fails. */
static inline struct cct_pair cct_pair_load(const struct cct_shared_pair *shared)
{
    int64_t version = shared->version;
    return (struct cct_pair){shared->value, version};
}

static inline bool cct_pairs_are_equal(struct cct_pair a, struct cct_pair b)
{
    return a.value == b.value && a.version == b.version;
}

/* Compares and exchanges, ordered as atomic_compare_exchange_strong is. */
bool cct_pair_replace(struct cct_shared_pair *shared, struct cct_pair expected,
                      struct cct_pair desired);

#endif
