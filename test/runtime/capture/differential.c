/*
 * Takes seeded random routes through the given libraries on several threads, and holds each
 * gpucct_context to another unwinder's stack.
 * usage: differential libunwind|libgcc SEED STACKS-PER-THREAD LIBRARY...
 */
#include <gpucct/gpucct.h>

#include "lib/runtime/process/process.h"
#include "lib/runtime/thread/thread.h"
#include "test/runtime/capture/detours.h"
#include "test/runtime/capture/hop_libraries.h"
#include "test/runtime/capture/reference.h"
#include "test/runtime/capture/verify.h"
#include "test/support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    THREADS = 3,
    MIN_ROUTES = 50,
    MAX_ROUTES = 400,
    STACKS_PER_ROUTE = 30,
    MAX_ROUTE = 24,
    DETOUR_ONE_IN = 6,
};

struct route {
    struct hop hops[MAX_ROUTE + 1];
    uint32_t length;
};

struct walker {
    uint64_t seed;
    struct sample *samples;
    size_t count;
    size_t signal_stacks;
    uint64_t walks;
    uint64_t libunwind_walks;
};

static size_t stacks_wanted;
static reference_walk *walk_reference;
static pthread_barrier_t all_finished;
static _Thread_local struct walker *walker;

static int take_sample(const struct hop *rest, int size)
{
    (void)rest;
    struct sample *sample = &walker->samples[walker->count++];
    sample->handle = gpucct_context();
    walk_reference(sample, (uintptr_t)__builtin_return_address(0));
    return size;
}

static int turn_back(const struct hop *rest, int size)
{
    (void)rest;
    return size;
}

/* Half of the routes are an earlier one with one hop changed, so that many share their ends. */
static void plan_route(struct route *routes, uint32_t index, uint64_t *seed)
{
    static const struct hop detours[] = {{through_libc},
                                         {through_context},
                                         {through_signal},
                                         {through_alternate_stack},
                                         {through_timer}};
    struct route *route = &routes[index];
    if (index > 0 && random_below(seed, 2)) {
        *route = routes[random_below(seed, index)];
        uint32_t changed = 1 + random_below(seed, route->length - 1);
        route->hops[changed] = hops[random_below(seed, hop_count)];
        return;
    }
    *route = (struct route){.length = 2 + random_below(seed, MAX_ROUTE - 1)};
    for (uint32_t i = 0; i < route->length; i++)
        route->hops[i] = hops[random_below(seed, hop_count)];
    route->hops[route->length].call = take_sample;
    if (random_below(seed, DETOUR_ONE_IN) == 0)
        route->hops[random_below(seed, route->length)] = detours[random_below(seed, 5)];
}

static bool has_signal(const struct route *route)
{
    for (uint32_t i = 0; i < route->length; i++) {
        int (*call)(const struct hop *, int) = route->hops[i].call;
        if (call == through_signal || call == through_alternate_stack || call == through_timer)
            return true;
    }
    return false;
}

static void *walk_routes(void *data)
{
    struct route routes[MAX_ROUTES];
    uint32_t route_count =
        (uint32_t)MIN(MAX(stacks_wanted / STACKS_PER_ROUTE, MIN_ROUTES), MAX_ROUTES);
    walker = data;
    for (uint32_t i = 0; i < route_count; i++)
        plan_route(routes, i, &walker->seed);
    gpucct_context();
    while (walker->count < stacks_wanted) {
        const struct route *route = &routes[random_below(&walker->seed, route_count)];
        (void)NEXT_HOP(route->hops, (int)(1 + random_below(&walker->seed, 600)));
        walker->signal_stacks += has_signal(route);
    }
    walker->walks = this_thread->capture.walks;
    walker->libunwind_walks = this_thread->capture.libunwind_walks;
    /* No thread may pass its slot, and its counts, on to another. */
    pthread_barrier_wait(&all_finished);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return EXIT_FAILURE;
    walk_reference = strcmp(argv[1], "libgcc") == 0 ? libgcc_reference() : libunwind_reference;
    uint64_t seed = strtoull(argv[2], NULL, 10);
    stacks_wanted = strtoull(argv[3], NULL, 10);
    for (int i = 4; i < argc; i++)
        load_hops(argv[i]);
    spin[0] = hops[random_below(&seed, hop_count)];
    spin[1].call = turn_back;
    detours_install();

    static struct walker walkers[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_finished, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        walkers[i].seed = random_next(&seed);
        walkers[i].samples = calloc(stacks_wanted, sizeof(struct sample));
        if (i > 0)
            pthread_create(&threads[i], NULL, walk_routes, &walkers[i]);
    }
    walk_routes(&walkers[0]);

    struct walker total = {0};
    size_t wrong = 0;
    for (int i = 0; i < THREADS; i++) {
        if (i > 0)
            pthread_join(threads[i], NULL);
        wrong += verify_samples(process_writer()->store.path, walkers[i].samples, walkers[i].count);
        total.count += walkers[i].count;
        total.signal_stacks += walkers[i].signal_stacks;
        total.walks += walkers[i].walks;
        total.libunwind_walks += walkers[i].libunwind_walks;
    }
    printf("stacks=%zu wrong=%zu signal_stacks=%zu walks=%" PRIu64 " libunwind_walks=%" PRIu64
           " address_bits=%d\n",
           total.count, wrong, total.signal_stacks, total.walks, total.libunwind_walks,
           64 - __builtin_clzl(MIN((uintptr_t)hops->call, (uintptr_t)threads)));
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
