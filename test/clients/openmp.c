/* OpenMP offload. Each function asks for operations of its own sizes. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef NOWAIT
#define NOWAIT
#endif

enum {
    COUNT = 1000,
    STEPS = 7,
};

static void upload(const float *x, const float *y)
{
#pragma omp target enter data map(to : x [0:COUNT], y [0:COUNT])
}

static void axpy(const float *x, float *y)
{
#pragma omp target teams distribute parallel for num_teams(3)
    for (int i = 0; i < COUNT; i++)
        y[i] += 2 * x[i];
}

static void halve(float *y)
{
#pragma omp target teams distribute parallel for num_teams(5) NOWAIT
    for (int i = 0; i < COUNT; i++)
        y[i] /= 2;
#pragma omp taskwait
}

static void download(const float *x, const float *y)
{
#pragma omp target exit data map(from : y [0:COUNT]) map(release : x [0:COUNT])
}

int main(void)
{
    static float x[COUNT];
    static float y[COUNT];
    if (omp_get_num_devices() == 0)
        return EXIT_FAILURE;
    upload(x, y);
    for (int step = 0; step < STEPS; step++)
        axpy(x, y);
    halve(y);
    download(x, y);
    puts("done");
    return EXIT_SUCCESS;
}
