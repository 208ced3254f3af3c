/*
 * What PAPI events cost among many contexts, each with a kernel: in the process, and in a tool
 * beside it. usage: events GPUCCT DIGITS, with GPUCCT_OUTPUT set, for 10^DIGITS contexts
 */
#include "test/api/client.h"

#include "cct/base/clock.h"
#include "test/bench/rounds.h"

#include <nvtx3/nvToolsExt.h>
#include <papi.h>
#include <stdbool.h>

#define PREFIX "sde:::gpucct::"
#define AS_TOOL "--tool"

enum {
    ROUNDS = 21,
    /* A round is this long at least, so that reading the clock does not count. */
    ROUND_NS = 1000000,
    NS_PER_US = 1000,
};

#define TEN_TIMES(call)                                                                            \
    (call), (call), (call), (call), (call), (call), (call), (call), (call), (call)

/* Ten call sites at each level. */
FRAME static void descend(int levels)
{
    if (levels == 1)
        TEN_TIMES(clEnqueueTask(queue, tick, 0, NULL, NULL));
    else
        TEN_TIMES(descend(levels - 1));
    KEEP_FRAME();
}

static double us_since(uint64_t start_ns)
{
    return (double)(cct_now_ns() - start_ns) / NS_PER_US;
}

static void read_event(int events)
{
    long long value;
    EXPECT(PAPI_read(events, &value) == PAPI_OK && value > 0);
}

static void read_root(int unused)
{
    (void)unused;
    EXPECT(inclusive(GPUCCT_ROOT, "launches") > 0);
}

/* The CPU time of one of them, in microseconds. */
static double time_round(void (*read)(int), int events, int reads)
{
    uint64_t start = cct_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < reads; i++)
        read(events);
    return (double)(cct_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / NS_PER_US / reads;
}

static void time_reads(const char *what, void (*read)(int), int events)
{
    double times[ROUNDS];
    double first = time_round(read, events, 1);
    double second = time_round(read, events, 1);
    int reads = 1;
    while (time_round(read, events, reads) * reads * NS_PER_US < ROUND_NS)
        reads *= 2;
    for (int round = 0; round < ROUNDS; round++)
        times[round] = time_round(read, events, reads);
    printf("%-44s %12.3f %10.0f %10.0f\n", what, median(times, ROUNDS), first, second);
}

static void time_event(const char *what, const char *name)
{
    int events = PAPI_NULL;
    long long value;
    EXPECT(PAPI_create_eventset(&events) == PAPI_OK &&
           PAPI_add_named_event(events, name) == PAPI_OK && PAPI_start(events) == PAPI_OK);
    time_reads(what, read_event, events);
    EXPECT(PAPI_stop(events, &value) == PAPI_OK);
}

static void time_scopes(void)
{
    time_event("  a total", PREFIX "launches");
    time_event("  a kernel", PREFIX "launches.kernel.tick");
    time_event("  a range", PREFIX "launches.range.step");
    time_event("  a function above them all", PREFIX "launches.fn.descend");
}

static void time_tool(const char *name)
{
    int status;
    fflush(stdout);
    uint64_t start = cct_now_ns();
    if (fork() == 0) {
        EXPECT(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr));
        execl(arguments[-1], "gpucct", "papi", getenv("GPUCCT_OUTPUT"), "papi_command_line", name,
              NULL);
        _exit(EXIT_FAILURE);
    }
    EXPECT(wait(&status) > 0 && status == 0);
    printf("%-44s %12.0f\n", "gpucct papi, from its start to its end", us_since(start));
}

static void measure(void)
{
    char name[GPUCCT_EVENT_NAME_SIZE];
    printf("10^%s contexts, in microseconds %26s %10s %10s\n", arguments[0], "median", "first",
           "second");
    nvtxRangePushA("step");
    descend((int)strtol(arguments[0], NULL, 10));
    nvtxRangePop();
    gpucct_handle_t last = launch(1);
    OK(clFinish(queue));
    EXPECT(gpucct_flush_times() == 0);
    uint64_t start = cct_now_ns();
    EXPECT(gpucct_flush() == 0);
    printf("%-44s %12.0f\n", "gpucct_flush", us_since(start));
    start = cct_now_ns();
    EXPECT(gpucct_event_name(GPUCCT_SELF, last, "launches", name, sizeof name) == 0);
    printf("%-44s %12.0f\n", "the first gpucct_event_name", us_since(start));
    time_reads("gpucct_inclusive of the root", read_root, 0);
    puts("PAPI_read in the process");
    time_event("  one context", name);
    time_scopes();
    time_event("  a total of device time", PREFIX "kernel_ns");
    time_tool(name);
}

/* Runs this program under `gpucct papi`, which must not be profiled itself. */
static void read_from_outside(char **argv, const char *heading)
{
    int status;
    puts(heading);
    fflush(stdout);
    if (fork() == 0) {
        execl(argv[1], "gpucct", "papi", getenv("GPUCCT_OUTPUT"), "--", argv[0], AS_TOOL, NULL);
        _exit(EXIT_FAILURE);
    }
    EXPECT(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv)
{
    bool is_tool = argc == 2 && strcmp(argv[1], AS_TOOL) == 0;
    EXPECT(is_tool || argc == 3);
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    if (is_tool) {
        time_scopes();
        return EXIT_SUCCESS;
    }
    int status;
    if (fork() == 0) {
        run_scenario(argv, (struct scenario[]){{argv[1], measure}, {0}});
        read_from_outside(argv, "PAPI_read in a tool, of the running job");
        return EXIT_SUCCESS;
    }
    EXPECT(wait(&status) > 0 && status == 0);
    read_from_outside(argv, "PAPI_read in a tool, of the finished job");
    return EXIT_SUCCESS;
}
