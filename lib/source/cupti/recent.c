/* When the newer of two maps is full, the older is dropped. Using an entry makes it new again. */
#include "lib/source/cupti/recent.h"

#include "cct/base/pages.h"

#include <string.h>

static void *find(const struct recent_generation *generation, uint64_t a, uint64_t b)
{
    const struct cct_map_value *known = cct_map_find(&generation->index, a, b);
    return known ? known->pointer : NULL;
}

static void *add(struct recent *recent, uint64_t a, uint64_t b)
{
    struct recent_generation *newer = &recent->newer;
    if (newer->index.count == recent->least_entries) {
        struct recent_generation emptied = {.values = recent->older.values};
        cct_map_free(&recent->older.index);
        recent->older = *newer;
        *newer = emptied;
    }
    if (!newer->values)
        newer->values = cct_pages_alloc(recent->least_entries * recent->value_size);
    if (!newer->values)
        return NULL;
    void *place = newer->values + newer->index.count * recent->value_size;
    return cct_map_put(&newer->index, a, b, (struct cct_map_value){.id = 1, .pointer = place})
               ? place
               : NULL;
}

void recent_put(struct recent *recent, uint64_t a, uint64_t b, const void *value)
{
    void *place = find(&recent->newer, a, b);
    place = place ? place : add(recent, a, b);
    if (place)
        memcpy(place, value, recent->value_size);
}

bool recent_get(struct recent *recent, uint64_t a, uint64_t b, void *value)
{
    const void *fresh = find(&recent->newer, a, b);
    const void *place = fresh ? fresh : find(&recent->older, a, b);
    if (place)
        memcpy(value, place, recent->value_size);
    if (place && !fresh)
        recent_put(recent, a, b, value);
    return place != NULL;
}
