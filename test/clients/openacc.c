/* OpenACC, with the work of openmp.c. Its last kernel is on a queue of its own. */
#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 1000,
    STEPS = 7,
};

static void upload(const float *x, const float *y)
{
#pragma acc enter data copyin(x [0:COUNT], y [0:COUNT])
}

static void axpy(const float *x, float *y)
{
#pragma acc parallel loop num_gangs(3) present(x [0:COUNT], y [0:COUNT])
    for (int i = 0; i < COUNT; i++)
        y[i] += 2 * x[i];
}

static void halve(float *y)
{
#pragma acc parallel loop num_gangs(5) present(y [0:COUNT]) async(1)
    for (int i = 0; i < COUNT; i++)
        y[i] /= 2;
#pragma acc wait(1)
}

static void download(const float *x, const float *y)
{
#pragma acc exit data copyout(y [0:COUNT]) delete (x [0:COUNT])
}

int main(void)
{
    static float x[COUNT];
    static float y[COUNT];
    upload(x, y);
    for (int step = 0; step < STEPS; step++)
        axpy(x, y);
    halve(y);
    download(x, y);
    puts("done");
    return EXIT_SUCCESS;
}
