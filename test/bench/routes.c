/* Draws the routes of a family, the same on every run. */
#include "test/bench/routes.h"

#include "test/bench/rounds.h"
#include "test/support/random.h"

#include <stdbool.h>

enum {
    ARRAY_PERIOD = 11,
    /* The last of so many has alloca. */
    ALLOCA_PERIOD = 8,
};

static struct hop any_function(uint32_t index)
{
    const struct hop *const libraries[] = {first_library, second_library, third_library};
    return libraries[index % LIBRARIES][index / LIBRARIES % FUNCTIONS_IN_LIBRARY];
}

static struct hop fixed_or_array(uint32_t index)
{
    if (index % ARRAY_PERIOD == 0)
        return arrays_library[index % FUNCTIONS_IN_LIBRARY];
    return any_function(index / LIBRARIES % ALLOCA_PERIOD == ALLOCA_PERIOD - 1 ? index + LIBRARIES
                                                                               : index);
}

static struct hop framed_function(uint32_t index)
{
    return framed_library[index % FUNCTIONS_IN_LIBRARY];
}

const struct family bushy_family = {"bushy", 0, 6, 64, any_function};
const struct family layered_family = {"layered", 8, 8, 4, any_function};
const struct family scattered_family = {"scattered", 0, MAX_DEPTH, FUNCTIONS, any_function};
const struct family arrays_family = {"arrays", 0, 6, 64, fixed_or_array};
const struct family framed_family = {"framed", 0, 6, 64, framed_function};

struct routes routes_make(const struct family *family, uint32_t count, uint32_t length,
                          struct hop leaf)
{
    struct routes routes = {need(calloc((size_t)count * length, sizeof(struct hop)), "memory"),
                            count, length};
    uint64_t seed = 1;
    for (size_t route = 1; route <= count; route++)
        routes.hops[route * length - 1] = leaf;
    for (uint32_t height = 0; height + 1 < length; height++) {
        uint32_t first = random_below(&seed, FUNCTIONS);
        bool varies = height >= family->inner && height < family->inner + family->varied;
        for (size_t route = 1; route <= count; route++) {
            uint32_t choice = varies ? random_below(&seed, family->choices) : 0;
            routes.hops[route * length - 2 - height] = family->function_at(first + choice);
        }
    }
    return routes;
}
