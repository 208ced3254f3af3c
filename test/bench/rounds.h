/* What the benchmarks share: methods take turns in rounds, and the median round is reported. */
#ifndef BENCH_ROUNDS_H
#define BENCH_ROUNDS_H

#include <stdio.h>
#include <stdlib.h>

static inline int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    return times[count / 2];
}

static inline void *need(void *pointer, const char *what)
{
    if (!pointer) {
        fprintf(stderr, "bench: no %s\n", what);
        exit(EXIT_FAILURE);
    }
    return pointer;
}

#endif
