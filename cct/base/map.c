/* Insertion and growth for the open-addressed map. */
#include "cct/base/map.h"

#include "cct/base/pages.h"

enum {
    FIRST_CAPACITY = 128
};

static bool grow(struct cct_map *map)
{
    struct cct_map grown = {.capacity = map->entries ? map->capacity * 2 : FIRST_CAPACITY,
                            .count = map->count};
    grown.entries = cct_pages_alloc_filled(grown.capacity * sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; map->entries && i < map->capacity; i++) {
        const struct cct_map_entry *entry = &map->entries[i];
        if (entry->value.id)
            *cct_map_probe(&grown, entry->key[0], entry->key[1]) = *entry;
    }
    cct_map_free(map);
    *map = grown;
    return true;
}

bool cct_map_make_room(struct cct_map *map)
{
    return map->count < map->capacity / 2 || grow(map);
}

bool cct_map_put(struct cct_map *map, uint64_t a, uint64_t b, struct cct_map_value value)
{
    if (!cct_map_make_room(map))
        return false;
    struct cct_map_entry *entry = cct_map_probe(map, a, b);
    if (entry->value.id == 0)
        map->count++;
    *entry = (struct cct_map_entry){{a, b}, value};
    return true;
}

void cct_map_free(struct cct_map *map)
{
    cct_pages_free(map->entries, map->capacity * sizeof *map->entries);
    *map = (struct cct_map){0};
}
