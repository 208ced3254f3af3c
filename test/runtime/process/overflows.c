/* Forks in PAPI's overflow handler. One child ends there, and one returns and reads its count. */
#include "test/support/programs/gpu_scenario.h"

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
    int set = PAPI_NULL;
    int event;
    long long launches;
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    EXPECT(PAPI_event_name_to_code("sde:::gpucct::launches.counter", &event) == PAPI_OK);
    EXPECT(PAPI_create_eventset(&set) == PAPI_OK && PAPI_add_event(set, event) == PAPI_OK);
    EXPECT(PAPI_overflow(set, event, 10, 0, fork_in_handler) == PAPI_OK);
    EXPECT(PAPI_start(set) == PAPI_OK);
    gpu_open();
    for (int i = 0; i < 25 && !is_child; i++)
        driver_launch();
    EXPECT(PAPI_read(set, &launches) == PAPI_OK);
    printf("%s %lld\n", is_child ? "child" : "parent", launches);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
