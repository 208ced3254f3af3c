/* What is hard to put in an HPCToolkit database. usage: database SCENARIO [ARGUMENT] */
#include <gpucct/gpucct.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/programs/operation.h"
#include "test/support/programs/scenario.h"

enum {
    THREADS = 3,
    MOST_METRICS = 256,
    /* As many as a launch has. */
    TWIG_METRICS = 12,
    TWIG_FRAMES = 37,
};

static const char *argument;
static pthread_barrier_t barrier;

static int define(const char *name, const char *description, uint32_t combine)
{
    gpucct_metric_t metric = {sizeof metric, name, description, GPUCCT_COUNT, combine};
    int id = gpucct_metric_define(&metric);
    if (id < 0)
        exit(EXIT_FAILURE);
    return id;
}

FRAME static void add(const char *name, uint32_t combine, int64_t value)
{
    gpucct_metric_add(gpucct_context(), define(name, NULL, combine), value);
    KEEP_FRAME();
}

FRAME static void metrics(void)
{
    static const char *const confusable[] = {"cells", "Cells", "realtime",
                                             "time",  "GKER",  "cycles"};
    for (int i = 0; i < 6; i++)
        add(confusable[i], GPUCCT_SUM, i + 1);
    add("debt", GPUCCT_SUM, -7);
    add("least", GPUCCT_MIN, 30);
    add("least", GPUCCT_MIN, 20);
    add("most", GPUCCT_MAX, 30);
    add("most", GPUCCT_MAX, 20);
    gpucct_metric_add(GPUCCT_ROOT, define("odd", "it's \"a\": #\\\n\xc3\xa9\xff", GPUCCT_SUM), 9);
}

FRAME static void many(void)
{
    for (int i = 0; i < MOST_METRICS; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d", argument, i);
        add(name, GPUCCT_SUM, 1);
    }
}

/* All are alive at once, so that each has a slot of its own. */
static void *worker(void *count)
{
    add("work", GPUCCT_SUM, *(int *)count * strtol(argument, NULL, 10));
    pthread_barrier_wait(&barrier);
    return NULL;
}

FRAME static void threads(void)
{
    static int counts[THREADS] = {1, 2, 3};
    pthread_t all[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&all[i], NULL, worker, &counts[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
}

FRAME static void twig(int frames)
{
    static int serial;
    if (frames > 1)
        twig(frames - 1);
    for (char name[] = "a"; frames == 1 && name[0] < 'a' + TWIG_METRICS; name[0]++)
        add(name, GPUCCT_SUM, ++serial);
    KEEP_FRAME();
}

/* Makes 2^levels paths. */
FRAME static void branch(long levels, bool has_twigs)
{
    if (levels > 0) {
        branch(levels - 1, has_twigs);
        branch(levels - 1, has_twigs);
    } else if (has_twigs) {
        twig(TWIG_FRAMES);
    } else {
        add("work", GPUCCT_SUM, 1);
    }
    KEEP_FRAME();
}

FRAME static void wide(void)
{
    branch(strtol(argument, NULL, 10), false);
    KEEP_FRAME();
}

FRAME static void wide_and_long(void)
{
    branch(strtol(argument, NULL, 10), true);
    KEEP_FRAME();
}

FRAME static void nothing(void)
{
    gpucct_context();
    KEEP_FRAME();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"metrics", metrics},
                                                {"many", many},
                                                {"threads", threads},
                                                {"wide", wide},
                                                {"nothing", nothing},
                                                {"long", wide_and_long},
                                                {0}};
    argument = argv[argc - 1];
    if (argc > 1)
        find_scenario(scenarios, argv[1])->run();
    return EXIT_SUCCESS;
}
