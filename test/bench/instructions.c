/*
 * Captures known paths in each way, between two calls of a function that instructions.py finds in
 * qemu's list of the instructions run. Prints a line for each such stretch.
 */
#include <gpucct/gpucct.h>

#include "test/bench/peers.h"
#include "test/bench/routes.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PATHS = 64,
    /* The first pass learns the paths, and the second their order. */
    PASSES = 3,
};

enum method {
    DEPTH,
    NOTHING,
    GPUCCT,
    BACKTRACE,
    STEPS,
    METHODS
};

static enum method method;
static int depth_seen;

__attribute__((noinline)) static void milestone(void)
{
    __asm__ volatile("");
}

static int leaf(const struct hop *rest, int size)
{
    (void)rest;
    if (method == GPUCCT && gpucct_context() == GPUCCT_NO_CONTEXT)
        abort();
    if (method == BACKTRACE)
        return (int)(hash_by_backtrace() & 1U);
    if (method == STEPS)
        return (int)(hash_by_steps() & 1U);
    if (method == DEPTH)
        depth_seen = depth_by_backtrace();
    return size;
}

/* Every event descends from this one call, so that a route is always the same stack. */
__attribute__((noinline)) static void take(const struct routes *routes, uint32_t paths)
{
    for (volatile int pass = 1; pass <= PASSES; pass++) {
        milestone();
        for (uint32_t i = 0; i < paths; i++)
            (void)NEXT_HOP(route_at(routes, i), 32);
        milestone();
    }
}

__attribute__((noinline)) static void measure(const struct family *family, uint32_t length)
{
    static const char *const names[METHODS] = {"depth", "nothing", "gpucct", "unw_backtrace",
                                               "unw_step"};
    struct routes routes = routes_make(family, PATHS, length, (struct hop){leaf});
    for (method = DEPTH; method < METHODS; method++) {
        /* A loop of unw_step takes too many instructions to list for each path. */
        uint32_t paths = method == STEPS || method == DEPTH ? 1 : PATHS;
        take(&routes, paths);
        for (int pass = 1; pass <= PASSES; pass++)
            printf("%s %d %s %u\n", family->name, depth_seen, names[method], paths);
    }
    free(routes.hops);
}

int main(void)
{
    const struct family families[] = {bushy_family, layered_family, scattered_family,
                                      arrays_family};
    /* take, measure, main, and three of the C library's and the program's start. */
    const uint32_t other_frames = 6;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        for (uint32_t depth = 32; depth <= MAX_DEPTH; depth *= 4)
            measure(&families[i], depth - other_frames);
    }
    return EXIT_SUCCESS;
}
