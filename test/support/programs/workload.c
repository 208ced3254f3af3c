/*
 * Makes known work in steps. usage: workload [STEP NUMBER]...
 * A round is five operations: an allocation, a copy, a launch, a wait and a release.
 */
#include "test/support/programs/workload_device.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    DEPTH = 24,
    MAX_SITES = 256,
    MAX_THREADS = 256,
    NAME_SIZE = 32,
};

static memory kept;
static memory sites[MAX_SITES];
static long next_path;
static long next_name;

static void round_of_work(long unused)
{
    (void)unused;
    memory made = allocate();
    COPY(made, kept);
    launch("tick");
    FINISH();
    RELEASE(made);
}

/* Each number has a call path of its own. */
static void descend(long number, int depth, void (*work)(long))
{
    if (depth == 0)
        work(number);
    else if (number >> (depth - 1) & 1)
        /* NOLINTNEXTLINE(bugprone-branch-clone): the call sites differ. */
        descend(number, depth - 1, work);
    else
        descend(number, depth - 1, work);
}

static void paths(long count)
{
    while (count-- > 0)
        descend(next_path++, DEPTH, round_of_work);
}

static void rewind_paths(long first)
{
    next_path = first;
}

static void rounds(long count)
{
    while (count-- > 0)
        round_of_work(0);
}

static void syncs(long count)
{
    while (count-- > 0)
        FINISH();
}

/* Each kernel has a name of its own, which the stand-in's late record needs. */
static void kernels(long count)
{
    static char *names;
    names = calloc((size_t)count, NAME_SIZE);
    for (char *name = names; count-- > 0; name += NAME_SIZE) {
        snprintf(name, NAME_SIZE, "kernel_%ld", next_name++);
        launch(name);
    }
    FINISH();
}

static void ranges(long count)
{
    char name[NAME_SIZE];
    while (count-- > 0) {
        snprintf(name, sizeof name, "step %ld", next_name++);
        PUSH_RANGE(name);
        FINISH();
        POP_RANGE();
    }
}

static void allocate_site(long site)
{
    sites[site] = allocate();
}

/* One line copies between each two of these allocations, which are never released. */
static void pairs(long count)
{
    for (long site = 0; site < count; site++)
        descend(site, DEPTH, allocate_site);
    for (long pair = 0; pair < count * count; pair++) {
        if (pair / count != pair % count)
            COPY(sites[pair / count], sites[pair % count]);
    }
    FINISH();
}

static void *wait_on_thread(void *barrier)
{
    FINISH();
    pthread_barrier_wait(barrier);
    return NULL;
}

/* They live at the same time, so each has a slot of its own. */
static void threads(long count)
{
    pthread_t others[MAX_THREADS];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        EXPECT(pthread_create(&others[i], NULL, wait_on_thread, &barrier) == 0);
    for (long i = 0; i < count; i++)
        pthread_join(others[i], NULL);
}

static void pause_for_test(long unused)
{
    (void)unused;
    puts("waiting");
    fflush(stdout);
    getchar();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long);
    } steps[] = {{"paths", paths}, {"rewind", rewind_paths}, {"rounds", rounds},
                 {"syncs", syncs}, {"kernels", kernels},     {"ranges", ranges},
                 {"pairs", pairs}, {"threads", threads},     {"wait", pause_for_test}};
    open_device();
    kept = allocate();
    for (int word = 1; word + 1 < argc; word += 2) {
        for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
            if (strcmp(argv[word], steps[i].name) == 0)
                steps[i].run(strtol(argv[word + 1], NULL, 10));
        }
    }
    puts("done");
    return 3;
}
