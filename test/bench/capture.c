/*
 * Times gpucct_context beside unw_backtrace and a hash, on the same stacks in one process.
 * Each event descends its whole path. Rounds of the two and of an empty leaf are interleaved, and
 * the empty leaf's time is taken off. The medians over the rounds are reported.
 */
#include <gpucct/gpucct.h>

#include "cct/clock.h"
#include "test/random.h"
#include "test/unwind/hop.h"

#include <alloca.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum {
    MAX_DEPTH = 128,
    ROUNDS = 41,
    EVENTS_IN_ROUND = 20000,
    /* The frames of a stack that are not hops: the leaf, ours, and those that start main. */
    OTHER_FRAMES = 6,
};

enum method {
    NOTHING,
    GPUCCT,
    PEER,
    METHODS,
};

static enum method method;

/* Sixty-four different functions, of eight frame sizes. One in eight uses alloca. */
#define PLAIN(name, bytes)                                                                         \
    static int name(const struct hop *rest, int size)                                              \
    {                                                                                              \
        char room[bytes];                                                                          \
        __asm__ volatile("# " #name : : "r"(room) : "memory");                                     \
        return NEXT_HOP(rest, size);                                                               \
    }
#define RESIZED(name, bytes)                                                                       \
    static int name(const struct hop *rest, int size)                                              \
    {                                                                                              \
        char *room = alloca((size_t)size + (bytes));                                               \
        __asm__ volatile("# " #name : : "r"(room) : "memory");                                     \
        return NEXT_HOP(rest, size);                                                               \
    }
#define ENTRY(name, bytes) {name},
/* clang-format off */
#define EIGHT(PLAIN, RESIZED, n)                                                                   \
    PLAIN(n##0, 8) PLAIN(n##1, 24) PLAIN(n##2, 40) PLAIN(n##3, 72) PLAIN(n##4, 104)                \
    PLAIN(n##5, 168) PLAIN(n##6, 264) RESIZED(n##7, 8)
#define ALL(P, R)                                                                                  \
    EIGHT(P, R, a) EIGHT(P, R, b) EIGHT(P, R, c) EIGHT(P, R, d)                                    \
    EIGHT(P, R, e) EIGHT(P, R, f) EIGHT(P, R, g) EIGHT(P, R, h)
/* clang-format on */

ALL(PLAIN, RESIZED)
static const struct hop functions[] = {ALL(ENTRY, ENTRY)};

static int leaf(const struct hop *rest, int size)
{
    (void)rest;
    if (method == NOTHING)
        return size;
    if (method == GPUCCT) {
        if (gpucct_context() == GPUCCT_NO_CONTEXT)
            abort();
        return size;
    }
    void *addresses[MAX_DEPTH + 1];
    uint64_t hash = 0;
    for (int i = unw_backtrace(addresses, MAX_DEPTH + 1); i-- > 0;)
        hash = hash * 31 + (uintptr_t)addresses[i];
    return (int)(hash & 1U);
}

struct workload {
    const char *name;
    uint32_t paths;
    /* How many frames next to the leaf differ between paths. The rest are shared. */
    uint32_t varied;
};

static struct hop *make_paths(const struct workload *workload, uint32_t hops)
{
    struct hop *paths = calloc((size_t)workload->paths * (hops + 1), sizeof *paths);
    uint64_t seed = 1;
    for (struct hop *path = paths; path < paths + (size_t)workload->paths * (hops + 1);
         path += hops + 1) {
        for (uint32_t i = 0; i < hops; i++) {
            bool shared = path != paths && i + workload->varied < hops;
            path[i] = shared ? paths[i] : functions[random_below(&seed, 64)];
        }
        path[hops].call = leaf;
    }
    return paths;
}

__attribute__((noinline)) static double time_round(const struct hop *paths, uint32_t count,
                                                   uint32_t hops, uint64_t seed)
{
    uint64_t start = cct_now_ns();
    for (uint32_t event = 0; event < EVENTS_IN_ROUND; event++) {
        uint32_t path = count <= 64 ? event % count : random_below(&seed, count);
        (void)NEXT_HOP(paths + (size_t)path * (hops + 1), (int)(event % 64));
    }
    return (double)(cct_now_ns() - start) / EVENTS_IN_ROUND;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double times[ROUNDS])
{
    qsort(times, ROUNDS, sizeof *times, compare_times);
    return times[ROUNDS / 2];
}

static inline __attribute__((always_inline)) void measure(const struct workload *workload,
                                                          uint32_t depth)
{
    uint32_t hops = depth - OTHER_FRAMES;
    struct hop *paths = make_paths(workload, hops);
    double times[METHODS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (method = NOTHING; method < METHODS; method++)
            times[method][round] = time_round(paths, workload->paths, hops, (uint64_t)round << 32U);
        times[GPUCCT][round] -= times[NOTHING][round];
        times[PEER][round] -= times[NOTHING][round];
    }
    double ours = median(times[GPUCCT]);
    double theirs = median(times[PEER]);
    printf("%-38s %5u %9.0f %14.0f %7.1fx\n", workload->name, depth, ours, theirs, theirs / ours);
    free(paths);
}

int main(void)
{
    static const struct workload workloads[] = {
        {"one path, repeated", 1, 0},
        {"64 paths in turn, last 6 frames vary", 64, 6},
        {"10,000 at random, last 6 frames vary", 10000, 6},
        {"10,000 at random, all frames vary", 10000, MAX_DEPTH},
    };
    printf("%-38s %5s %9s %14s %8s\n", "nanoseconds for each capture", "depth", "gpucct",
           "unw_backtrace", "faster");
    for (uint32_t depth = 32; depth <= MAX_DEPTH; depth *= 4) {
        for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
            measure(&workloads[i], depth);
    }
    return EXIT_SUCCESS;
}
