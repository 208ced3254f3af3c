/* A hash map from two words to two words, for the indexes that stay out of the file. */
#ifndef CCT_BASE_MAP_H
#define CCT_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A value whose `id` is 0 marks an empty entry, so every stored value has another. */
struct cct_map_value {
    uint32_t id;
    uint32_t extra;
    union {
        void *pointer;
        uint64_t word;
    };
};

struct cct_map_entry {
    uint64_t key[2];
    struct cct_map_value value;
};

/* A zeroed map is empty. Not thread-safe; an insertion moves the values. */
struct cct_map {
    struct cct_map_entry *entries;
    size_t capacity;
    size_t count;
};

/* Only its upper half is well mixed. */
static inline uint64_t cct_map_hash(uint64_t a, uint64_t b)
{
    return (a * UINT64_C(0x9E3779B97F4A7C15) ^ b) * UINT64_C(0xD6E8FEB86659FD93);
}

/* The entry that holds the key, or the empty one where it belongs. */
static inline struct cct_map_entry *cct_map_probe(const struct cct_map *map, uint64_t a, uint64_t b)
{
    for (size_t index = cct_map_hash(a, b) >> 32U;; index++) {
        struct cct_map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if ((entry->key[0] == a && entry->key[1] == b) || entry->value.id == 0)
            return entry;
    }
}

static inline const struct cct_map_value *cct_map_find(const struct cct_map *map, uint64_t a,
                                                       uint64_t b)
{
    if (!map->entries)
        return NULL;
    const struct cct_map_entry *entry = cct_map_probe(map, a, b);
    return entry->value.id ? &entry->value : NULL;
}

/* After this succeeds, the next put does. It comes before an append that must not be repeated. */
bool cct_map_make_room(struct cct_map *map);

/* Adds or replaces. False when memory is short. */
bool cct_map_put(struct cct_map *map, uint64_t a, uint64_t b, struct cct_map_value value);
void cct_map_free(struct cct_map *map);

#endif
