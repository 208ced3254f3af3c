/*
 * Adds to metrics of its own under the functions that FUNCTIONS lists, which a test names.
 * usage: exported each | deep DEPTH | tangle
 */
#include "test/support/programs/operation.h"

#include <gpucct/gpucct.h>

#include <stdlib.h>
#include <string.h>

#ifndef FUNCTIONS
#define FUNCTIONS(X) X(only)
#endif

static int cells;
static int spilled;
static int least;

static void descend(int next, int depth);

#define DEFINE(name)                                                                               \
    FRAME static void name(int next, int depth)                                                    \
    {                                                                                              \
        if (depth > 0)                                                                             \
            descend(next, depth);                                                                  \
        else                                                                                       \
            gpucct_metric_add(gpucct_context(), cells, next + 1);                                  \
        KEEP_FRAME();                                                                              \
    }
#define LIST(name) name,

FUNCTIONS(DEFINE)
static void (*const functions[])(int, int) = {FUNCTIONS(LIST)};

enum {
    COUNT = sizeof functions / sizeof *functions,
    AT_RANDOM = -1,
};

static void descend(int next, int depth)
{
    int chosen = next == AT_RANDOM ? (int)(random() % COUNT) : next;
    functions[chosen](depth > 1 ? next : chosen, depth - 1);
}

static int define(const char *name, uint32_t unit, uint32_t combine)
{
    return gpucct_metric_define(
        &(gpucct_metric_t){sizeof(gpucct_metric_t), name, NULL, unit, combine});
}

int main(int argc, char **argv)
{
    cells = define("cells", GPUCCT_COUNT, GPUCCT_SUM);
    spilled = define("spilled", GPUCCT_BYTES, GPUCCT_SUM);
    least = define("least", GPUCCT_NANOSECONDS, GPUCCT_MIN);
    gpucct_metric_add(GPUCCT_ROOT, spilled, 1000);
    gpucct_metric_add(gpucct_context(), spilled, -7);
    gpucct_metric_add(gpucct_context(), least, 5);
    for (int i = 0; argc == 2 && strcmp(argv[1], "each") == 0 && i < COUNT; i++)
        descend(i, 1);
    for (int i = 0; argc == 2 && strcmp(argv[1], "tangle") == 0 && i < 10 * COUNT; i++)
        descend(AT_RANDOM, 4);
    if (argc == 3)
        descend(COUNT - 1, (int)strtol(argv[2], NULL, 10));
    return EXIT_SUCCESS;
}
