/* A hash table of lists that grow only at their heads. */
#include "lib/runtime/os/interned.h"

#include "cct/base/hash.h"

#include <stdatomic.h>

enum {
    BUCKETS = 1 << 13,
    MOST_BYTES = 64 << 20,
};

struct copy {
    const struct copy *next;
    size_t size;
    char bytes[];
};

static const struct copy *_Atomic buckets[BUCKETS];
static _Atomic size_t bytes_taken;

static const struct copy *_Atomic *bucket_of(const void *bytes, size_t size)
{
    return &buckets[cct_hash_bytes(0, bytes, size) % BUCKETS];
}

static const void *search(const struct copy *copy, const void *bytes, size_t size)
{
    while (copy && (copy->size != size || memcmp(copy->bytes, bytes, size) != 0))
        copy = copy->next;
    return copy ? copy->bytes : NULL;
}

const void *interned_find(const void *bytes, size_t size)
{
    return search(*bucket_of(bytes, size), bytes, size);
}

const void *interned_add(struct cct_arena *arena, const void *bytes, size_t size)
{
    const struct copy *_Atomic *bucket = bucket_of(bytes, size);
    const struct copy *first = *bucket;
    const void *known = search(first, bytes, size);
    if (known || bytes_taken >= MOST_BYTES)
        return known;
    struct copy *copy = cct_arena_alloc(arena, sizeof *copy + size);
    if (!copy)
        return NULL;
    bytes_taken += sizeof *copy + size;
    *copy = (struct copy){first, size};
    memcpy(copy->bytes, bytes, size);
    while (!known && !atomic_compare_exchange_weak(bucket, &copy->next, copy))
        known = search(copy->next, bytes, size);
    return known ? known : copy->bytes;
}
