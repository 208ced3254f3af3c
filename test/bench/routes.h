/* Families of stacks, made to order from the functions of a few libraries. */
#ifndef BENCH_ROUTES_H
#define BENCH_ROUTES_H

#include "test/runtime/capture/hop.h"

#include <stdint.h>

enum {
    FUNCTIONS_IN_LIBRARY = 256,
    LIBRARIES = 3,
    FUNCTIONS = LIBRARIES * FUNCTIONS_IN_LIBRARY,
    MAX_DEPTH = 128,
};

extern const struct hop first_library[FUNCTIONS_IN_LIBRARY];
extern const struct hop second_library[FUNCTIONS_IN_LIBRARY];
extern const struct hop third_library[FUNCTIONS_IN_LIBRARY];
/* Each of these has a variable-length array, and each of those a frame pointer. */
extern const struct hop arrays_library[FUNCTIONS_IN_LIBRARY];
extern const struct hop framed_library[FUNCTIONS_IN_LIBRARY];

/* From the leaf outwards: `inner` shared frames, `varied` frames, and shared frames again. */
struct family {
    const char *name;
    uint32_t inner;
    uint32_t varied;
    /* How many functions each varied frame chooses from. */
    uint32_t choices;
    struct hop (*function_at)(uint32_t index);
};

extern const struct family bushy_family;
extern const struct family layered_family;
extern const struct family scattered_family;
extern const struct family arrays_family;
extern const struct family framed_family;

struct routes {
    struct hop *hops;
    uint32_t count;
    /* With the leaf. */
    uint32_t length;
};

struct routes routes_make(const struct family *family, uint32_t count, uint32_t length,
                          struct hop leaf);

static inline const struct hop *route_at(const struct routes *routes, uint32_t index)
{
    return routes->hops + (uint64_t)index * routes->length;
}

#endif
