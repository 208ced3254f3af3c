/* A map of bounded size, which forgets what has not been used for longest. Not thread-safe. */
#ifndef SOURCE_CUPTI_RECENT_H
#define SOURCE_CUPTI_RECENT_H

#include "cct/base/map.h"

struct recent_generation {
    struct cct_map index;
    char *values;
};

/* Set the first two, and leave the rest zero. */
struct recent {
    /* It remembers at least this many of the entries that were last put or found. */
    size_t least_entries;
    size_t value_size;
    struct recent_generation newer;
    struct recent_generation older;
};

/* Leaves `value` as it is if the key is not there. */
bool recent_get(struct recent *recent, uint64_t a, uint64_t b, void *value);

/* Adds or replaces. When memory is short, the entry is forgotten at once. */
void recent_put(struct recent *recent, uint64_t a, uint64_t b, const void *value);

#endif
