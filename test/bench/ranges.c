/* What a known NVTX range costs, beside the two readings of the clock that timing it needs. */
#include "cct/base/clock.h"
#include "test/bench/rounds.h"
#include "test/support/programs/operation.h"

#include <nvtx3/nvToolsExt.h>

enum {
    ROUNDS = 101,
    REPEATS = 20000,
};

static void read_clock_twice(void)
{
    cct_now_ns();
    cct_now_ns();
}

static void push_and_pop(void)
{
    nvtxRangePushA("timestep");
    nvtxRangePop();
}

static void start_and_end(void)
{
    nvtxRangeEnd(nvtxRangeStartA("request"));
}

static double time_of(void (*method)(void))
{
    uint64_t start_ns = cct_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < REPEATS; i++)
        method();
    return (double)(cct_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / REPEATS;
}

static void compare(const char *what, void (*method)(void))
{
    double times[ROUNDS];
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        times[round] = time_of(method);
        ratios[round] = times[round] / time_of(read_clock_twice);
    }
    printf("%-16s %6.0f ns %6.2f times two readings of the clock\n", what, median(times, ROUNDS),
           median(ratios, ROUNDS));
}

int main(void)
{
    /* Without a tool, NVTX gives no level. */
    if (nvtxRangePushA("outer") != 0)
        need(NULL, "NVTX source");
    operation();
    compare("push and pop", push_and_pop);
    compare("start and end", start_and_end);
    nvtxRangePop();
    return EXIT_SUCCESS;
}
