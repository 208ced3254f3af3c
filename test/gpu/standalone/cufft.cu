/*
 * Runs plans for which cuFFT has different algorithms, and prints what it asked for.
 * usage: cufft [time]
 */
#include "common.cuh"

#include <cufft.h>

enum {
    STEPS = 20,
    POINTS = 1 << 16,
    /* Too large for a radix of its own. */
    PRIME = 10007,
};

static cufftComplex *input, *output;

static void repeat_and_wait(cufftHandle plan, cufftType type, int steps)
{
    for (int i = 0; i < steps; i++) {
        if (type == CUFFT_R2C)
            EXPECT(cufftExecR2C(plan, (cufftReal *)input, output));
        else
            EXPECT(cufftExecC2C(plan, input, output, CUFFT_FORWARD));
    }
    EXPECT(cudaDeviceSynchronize());
}

static void transform_line(int points, cufftType type)
{
    cufftHandle plan;
    EXPECT(cufftPlan1d(&plan, points, type, 1));
    repeat_and_wait(plan, type, STEPS);
    EXPECT(cufftDestroy(plan));
}

STEP void power_of_two()
{
    transform_line(POINTS, CUFFT_C2C);
}

STEP void prime_length()
{
    transform_line(PRIME, CUFFT_C2C);
}

STEP void real_input()
{
    transform_line(POINTS, CUFFT_R2C);
}

STEP void plane()
{
    cufftHandle plan;
    EXPECT(cufftPlan2d(&plan, 256, POINTS / 256, CUFFT_C2C));
    repeat_and_wait(plan, CUFFT_C2C, STEPS);
    EXPECT(cufftDestroy(plan));
}

int main(int argc, char **argv)
{
    static cufftComplex host[POINTS];
    for (int i = 0; i < POINTS; i++)
        host[i].x = i % 7 + 1;
    EXPECT(cudaMalloc(&input, sizeof host));
    EXPECT(cudaMalloc(&output, sizeof host));
    EXPECT(cudaMemcpy(input, host, sizeof host, cudaMemcpyHostToDevice));
    if (argc > 1 && strcmp(argv[1], "time") == 0) {
        cufftHandle plan;
        EXPECT(cufftPlan1d(&plan, 1024, CUFFT_C2C, 1));
        print_step_time([&](int steps) { repeat_and_wait(plan, CUFFT_C2C, steps); });
        return 0;
    }
    power_of_two();
    prime_length();
    real_input();
    plane();
    int version;
    EXPECT(cufftGetVersion(&version));
    EXPECT(cudaMemcpy(host, output, sizeof *host, cudaMemcpyDeviceToHost));
    printf("version %d\nplans power_of_two prime_length real_input plane\nsteps %d\nresult %g\n",
           version, STEPS, host[0].x);
    return 0;
}
