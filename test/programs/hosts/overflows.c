/* Forks in PAPI's overflow handler. One child ends there, and one returns and reads its count. */
#include "scenario.h"

#include <papi.h>
#include <stdbool.h>
#include <sys/wait.h>

static bool is_child;

static void fork_in_handler(int set, void *address, long long vector, void *state)
{
    static int overflows;
    int status;
    (void)set, (void)address, (void)vector, (void)state;
    overflows++;
    is_child = fork() == 0;
    if (is_child && overflows == 1)
        _exit(EXIT_SUCCESS);
    EXPECT(is_child || (wait(&status) > 0 && status == 0));
}

int main(void)
{
    int events = PAPI_NULL;
    int code;
    long long launches;
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    EXPECT(PAPI_event_name_to_code("sde:::gpucct::launches.counter", &code) == PAPI_OK);
    EXPECT(PAPI_create_eventset(&events) == PAPI_OK && PAPI_add_event(events, code) == PAPI_OK);
    EXPECT(PAPI_overflow(events, code, 10, 0, fork_in_handler) == PAPI_OK);
    EXPECT(PAPI_start(events) == PAPI_OK);
    gpu_open();
    for (int i = 0; i < 25 && !is_child; i++)
        driver_launch();
    EXPECT(PAPI_read(events, &launches) == PAPI_OK);
    printf("%s %lld\n", is_child ? "child" : "parent", launches);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
