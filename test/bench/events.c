/*
 * What PAPI events cost with 100,000 contexts, each with a kernel: in the process, and in
 * papi_command_line beside it. usage: events GPUCCT, with GPUCCT_OUTPUT set
 */
#include "test/api/client.h"

#include "cct/base/clock.h"

#include <papi.h>

enum {
    DIGITS = 5,
    READS = 21,
};

#define TEN_TIMES(call)                                                                            \
    (call), (call), (call), (call), (call), (call), (call), (call), (call), (call)

/* Ten call sites at each of five levels. */
FRAME static void descend(int levels)
{
    if (levels == 1)
        TEN_TIMES(clEnqueueTask(queue, tick, 0, NULL, NULL));
    else
        TEN_TIMES(descend(levels - 1));
    KEEP_FRAME();
}

static double ms_since(uint64_t start_ns)
{
    return (double)(cct_now_ns() - start_ns) / CCT_NS_PER_MS;
}

static void time_reads(const char *what, const char *name)
{
    int events = PAPI_NULL;
    long long value;
    EXPECT(PAPI_create_eventset(&events) == PAPI_OK &&
           PAPI_add_named_event(events, name) == PAPI_OK);
    EXPECT(PAPI_start(events) == PAPI_OK);
    uint64_t start = cct_now_ns();
    for (int i = 0; i < READS; i++)
        EXPECT(PAPI_read(events, &value) == PAPI_OK && value > 0);
    printf("%-44s %10.4f ms\n", what, ms_since(start) / READS);
    EXPECT(PAPI_stop(events, &value) == PAPI_OK);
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
    printf("%-44s %10.4f ms\n", "gpucct papi, from its start to its end", ms_since(start));
}

static void measure(void)
{
    char name[GPUCCT_EVENT_NAME_SIZE];
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    descend(DIGITS);
    gpucct_handle_t last = launch(1);
    OK(clFinish(queue));
    EXPECT(gpucct_flush_times() == 0);
    uint64_t start = cct_now_ns();
    EXPECT(gpucct_flush() == 0);
    printf("%-44s %10.4f ms\n", "gpucct_flush", ms_since(start));
    start = cct_now_ns();
    EXPECT(gpucct_event_name(GPUCCT_SELF, last, "launches", name, sizeof name) == 0);
    printf("%-44s %10.4f ms\n", "the first gpucct_event_name", ms_since(start));
    time_reads("PAPI_read of one context", name);
    time_reads("PAPI_read of a total", "sde:::gpucct::launches");
    time_reads("PAPI_read of a function above them all", "sde:::gpucct::launches.fn.descend");
    time_tool(name);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    return run_scenario(argv, (struct scenario[]){{argv[1], measure}, {0}});
}
