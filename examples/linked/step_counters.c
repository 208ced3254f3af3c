/*
 * A solver that reads its own GPU counters through PAPI at every time step.
 * cc -g step_counters.c rod.c $(pkg-config --cflags --libs gpucct) -lpapi -lOpenCL
 */
#include "rod.h"

#include <gpucct/gpucct.h>
#include <papi.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 100000,
    STEPS = 5,
    EVENTS = 3,
};

/* Events can be named before there is any work under them. */
static const char *const names[EVENTS] = {"sde:::gpucct::launches.fn.advance",
                                          "sde:::gpucct::kernel_ns.kernel.smooth",
                                          "sde:::gpucct::h2d_bytes"};

/* The upload is needless after the first step, as repeated_uploads.c will tell you. */
static void hold_hot_end(void)
{
    static const float hot = 100;
    rod_upload(&hot, 0, 1);
}

static float advance(int sweeps)
{
    float near_end;
    hold_hot_end();
    for (int sweep = 0; sweep < sweeps; sweep++)
        rod_relax();
    rod_download(&near_end, 1, 1);
    return near_end;
}

static int start_events(void)
{
    int events = PAPI_NULL;
    int status = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT
                     ? PAPI_create_eventset(&events)
                     : PAPI_ENOINIT;
    for (int i = 0; status == PAPI_OK && i < EVENTS; i++)
        status = PAPI_add_named_event(events, names[i]);
    status = status == PAPI_OK ? PAPI_start(events) : status;
    if (status != PAPI_OK) {
        fprintf(stderr, "PAPI: %s\n", PAPI_strerror(status));
        exit(EXIT_FAILURE);
    }
    return events;
}

int main(void)
{
    static float cold[CELLS];
    int events = start_events();
    rod_open(CELLS);
    rod_upload(cold, 0, CELLS);
    for (int step = 1; step <= STEPS; step++) {
        long long so_far[EVENTS];
        float temperature = advance(10 * step);
        gpucct_flush_times();
        PAPI_read(events, so_far);
        printf(
            "step %d: %.1f degrees; so far %lld launches, %lld ns in them, %lld bytes uploaded\n",
            step, temperature, so_far[0], so_far[1], so_far[2]);
    }
    return EXIT_SUCCESS;
}
