/* What the programs of this folder share. Each is compiled by itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The exit status of a program that this machine cannot run. */
#define SKIPPED 77

/* Keeps a function, and its last call, on the stack. */
#define STEP __attribute__((noinline, optimize("no-optimize-sibling-calls")))

/* CUDA, cuFFT and NCCL all give 0 for success. */
#define EXPECT(call) expect(call, #call)

static inline void expect(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s gave %d\n", call, status);
        exit(1);
    }
}

static inline double now_ns()
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

/* Prints the nanoseconds of a step. `run` makes that many steps and waits for them. */
template <typename Run> static void print_step_time(Run run)
{
    const int steps = 10000;
    run(steps / 10);
    double start = now_ns();
    run(steps);
    printf("%.0f\n", (now_ns() - start) / steps);
}
