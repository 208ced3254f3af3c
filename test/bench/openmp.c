/* Prints the nanoseconds of one empty construct of each kind, called from a depth. */
#include "test/support/programs/operation.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    REPEATS = 5000,
    TURNS = 7,
    /* That many levels make 2^16 - 2 tasks, each on a path of its own. */
    LEVELS = 15,
};

static void regions(void)
{
    for (int i = 0; i < REPEATS; i++) {
#pragma omp parallel
        KEEP_FRAME();
    }
}

FRAME static void make_tasks(int depth)
{
    if (depth > 0)
        make_tasks(depth - 1);
    for (int i = 0; depth == 0 && i < REPEATS; i++) {
#pragma omp task
        KEEP_FRAME();
    }
    KEEP_FRAME();
}

FRAME static void divide(int levels)
{
    if (levels == 0)
        return;
#pragma omp task
    divide(levels - 1);
#pragma omp task
    divide(levels - 1);
#pragma omp taskwait
}

static int depth;

static void tasks(void)
{
#pragma omp parallel
#pragma omp single
    make_tasks(depth);
}

static void recursion(void)
{
#pragma omp parallel
#pragma omp single
    divide(LEVELS);
}

FRAME static double time_at(int levels, void (*construct)(void))
{
    double start = omp_get_wtime();
    if (levels > 0)
        time_at(levels - 1, construct);
    else
        construct();
    return omp_get_wtime() - start;
}

static void measure(const char *name, void (*construct)(void), int count)
{
    for (int threads = 1; threads <= 2; threads++) {
        omp_set_num_threads(threads);
        double least = time_at(depth, construct);
        for (int turn = 1; turn < TURNS; turn++) {
            double time = time_at(depth, construct);
            least = time < least ? time : least;
        }
        printf("%s, %d thread%s\t%f\n", name, threads, threads > 1 ? "s" : "", least * 1e9 / count);
    }
}

int main(int count, char **words)
{
    depth = count > 1 ? (int)strtol(words[1], NULL, 10) : 0;
    measure("region", regions, REPEATS);
    measure("task", tasks, REPEATS);
    measure("recursive task", recursion, (2 << LEVELS) - 2);
    return EXIT_SUCCESS;
}
