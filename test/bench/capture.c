/*
 * Times gpucct_context beside libunwind, on the same stacks in one process. Each event descends
 * its whole path. The methods and an empty leaf take turns, and the empty leaf's time is taken off.
 * usage: capture [FAMILY]
 */
#include <gpucct/gpucct.h>

#include "cct/base/clock.h"
#include "test/bench/floor.h"
#include "test/bench/peers.h"
#include "test/bench/rounds.h"
#include "test/bench/routes.h"
#include "test/support/random.h"

#include <stdbool.h>
#include <string.h>

enum {
    ROUNDS = 21,
    EVENTS_IN_ROUND = 8000,
    /* unw_step is too slow for as many, and so is emptying the caches. */
    EVENTS_IN_SLOW_ROUND = 16,
    COLD_EVENTS_IN_ROUND = 5,
    /* Twice the largest second-level cache that we know of. */
    EVICTED_BYTES = 4 << 20,
    CACHE_LINE = 64,
};

enum method {
    NOTHING,
    GPUCCT,
    BACKTRACE,
    STEPS,
    FLOOR,
    METHODS,
    DEPTH,
    SURVEY,
};

struct workload {
    const char *name;
    uint32_t paths;
    bool in_turn;
    bool cold;
};

static enum method method;
static int depth_seen;
/* So many slots for each route, and where the present one's begin. */
static struct floor_slot *floors;
static size_t floor_length;
static size_t floor_now;

static int leaf(const struct hop *rest, int size)
{
    (void)rest;
    if (method == GPUCCT && gpucct_context() == GPUCCT_NO_CONTEXT)
        abort();
    if (method == BACKTRACE)
        return (int)(hash_by_backtrace() & 1U);
    if (method == STEPS)
        return (int)(hash_by_steps() & 1U);
    if (method == FLOOR && !floor_matches(floors + floor_now))
        abort();
    if (method == SURVEY)
        floor_survey(floors + floor_now);
    if (method == DEPTH)
        depth_seen = depth_by_backtrace();
    return size;
}

static void evict_caches(void)
{
    static volatile char bytes[EVICTED_BYTES];
    for (size_t i = 0; i < sizeof bytes; i += CACHE_LINE)
        bytes[i]++;
}

/* Every event descends from this one call, so that a route is always the same stack. */
__attribute__((noinline)) static double time_events(const struct routes *routes, bool in_turn,
                                                    uint32_t events, uint64_t *seed)
{
    /* The thread's own clock leaves other programs out, but is too slow for one event. */
    clockid_t clock = events > 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    uint64_t start = cct_clock_ns(clock);
    for (uint32_t event = 0, turn = 0; event < events; event++) {
        uint32_t route = in_turn ? turn : random_below(seed, routes->count);
        turn = turn + 1 < routes->count ? turn + 1 : 0;
        floor_now = (size_t)route * floor_length;
        /* Places are known beforehand only if no frame changes its size. */
        (void)NEXT_HOP(route_at(routes, route), method >= FLOOR ? 32 : (int)(event % 64));
    }
    return (double)(cct_clock_ns(clock) - start) / events;
}

/* Round -1 visits every path, so that the others meet only known ones. */
__attribute__((noinline)) static double time_round(const struct workload *workload,
                                                   const struct routes *routes, int round)
{
    static uint64_t seed;
    bool first = round < 0;
    uint32_t events = method == STEPS ? EVENTS_IN_SLOW_ROUND : EVENTS_IN_ROUND;
    if (first && method != STEPS)
        events = routes->count;
    bool cold = workload->cold && !first;
    double times[COLD_EVENTS_IN_ROUND];
    size_t count = cold ? COLD_EVENTS_IN_ROUND : 1;
    for (size_t i = 0; i < count; i++) {
        if (cold)
            evict_caches();
        times[i] = time_events(routes, workload->in_turn || first, cold ? 1 : events, &seed);
    }
    return median(times, count);
}

/* The first method is only for round -1. Gives the depth of the routes' stacks. */
__attribute__((noinline)) static int time_methods(const struct workload *workload,
                                                  const struct routes *routes,
                                                  const enum method *order, int rounds,
                                                  double times[METHODS][ROUNDS])
{
    for (int round = -1; round < rounds; round++) {
        for (size_t i = round < 0 ? 0 : 1; order[i] != METHODS; i++) {
            method = order[i];
            double time = time_round(workload, routes, round);
            if (round >= 0)
                times[method][round] = time - (method == NOTHING ? 0 : times[NOTHING][round]);
        }
    }
    return depth_seen;
}

__attribute__((noinline)) static void measure(const struct family *family,
                                              const struct workload *workload, uint32_t depth)
{
    static const enum method rivals[] = {DEPTH, NOTHING, GPUCCT, BACKTRACE, STEPS, METHODS};
    /* It takes its turns apart, or its slots would push the others' data out of the caches. */
    static const enum method floor_alone[] = {SURVEY, NOTHING, FLOOR, METHODS};
    double times[METHODS][ROUNDS];
    struct routes routes = routes_make(family, 1, 2, (struct hop){leaf});
    uint32_t other_frames =
        (uint32_t)time_methods(workload, &routes, rivals, 0, times) - routes.length;
    free(routes.hops);
    routes = routes_make(family, workload->paths, depth - other_frames, (struct hop){leaf});
    int seen = time_methods(workload, &routes, rivals, ROUNDS, times);
    floor_length = depth;
    floors = need(calloc(routes.count * floor_length, sizeof *floors), "memory");
    time_methods(workload, &routes, floor_alone, ROUNDS, times);
    free(floors);
    free(routes.hops);
    double ours = median(times[GPUCCT], ROUNDS);
    double backtrace = median(times[BACKTRACE], ROUNDS);
    double steps = median(times[STEPS], ROUNDS);
    printf("%-10s %-18s %5d %7.0f %9.0f %6.1fx %9.0f %6.0fx %7.0f\n", family->name, workload->name,
           seen, ours, backtrace, backtrace / ours, steps, steps / ours,
           median(times[FLOOR], ROUNDS));
    fflush(stdout);
}

int main(int count, char **words)
{
    const struct family families[] = {bushy_family, layered_family, scattered_family, arrays_family,
                                      framed_family};
    static const struct workload workloads[] = {
        {"one path", 1, true, false},         {"64 in turn", 64, true, false},
        {"64 at random", 64, false, false},   {"10,000 at random", 10000, false, false},
        {"64, cold caches", 64, false, true},
    };
    printf("%-29s %5s %7s %17s %17s %7s\n", "nanoseconds for each capture", "depth", "gpucct",
           "unw_backtrace", "unw_step", "floor");
    for (size_t family = 0; family < sizeof families / sizeof *families; family++) {
        if (count > 1 && strcmp(words[1], families[family].name) != 0)
            continue;
        for (uint32_t depth = 32; depth <= MAX_DEPTH; depth *= 4) {
            for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
                measure(&families[family], &workloads[i], depth);
        }
    }
    return EXIT_SUCCESS;
}
