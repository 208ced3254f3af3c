/*
 * A PAPI program that knows nothing of gpucct. It prints the events that its arguments name after
 * each line of input. Built with WORK, it also makes an operation for each line.
 */
#include "test/support/programs/operation.h"

#include <papi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int events = PAPI_NULL;
    long long values[40];
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&events) != PAPI_OK)
        return 1;
    for (int i = 1; i < argc; i++) {
        if (PAPI_add_named_event(events, argv[i]) != PAPI_OK)
            return 3;
    }
    if (PAPI_start(events) != PAPI_OK)
        return 1;
    while (getchar() != EOF) {
#ifdef WORK
        operation();
#endif
        if (PAPI_read(events, values) != PAPI_OK)
            return 1;
        for (int i = 1; i < argc; i++)
            printf("%lld%c", values[i - 1], i + 1 < argc ? ' ' : '\n');
        fflush(stdout);
    }
    return 0;
}
