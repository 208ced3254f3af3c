/* Draws the routes of a family, the same on every run. */
#include "test/bench/routes.h"

#include "test/bench/rounds.h"
#include "test/support/random.h"

#include <stdbool.h>

const struct family bushy_family = {"bushy", 0, 6, 64};
const struct family layered_family = {"layered", 8, 8, 4};
const struct family scattered_family = {"scattered", 0, MAX_DEPTH, FUNCTIONS};

static struct hop function_at(uint32_t index)
{
    const struct hop *const libraries[] = {first_library, second_library, third_library};
    return libraries[index % LIBRARIES][index / LIBRARIES % FUNCTIONS_IN_LIBRARY];
}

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
            routes.hops[route * length - 2 - height] = function_at(first + choice);
        }
    }
    return routes;
}
