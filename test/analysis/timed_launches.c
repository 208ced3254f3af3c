/*
 * Launches kernels on the stand-in, with the device times that its input gives, in that order.
 * A line is "NAME START NANOSECONDS", perhaps with "aside" for another path; or "flush", or "die".
 */
#include "test/standin/driver.h"

#include <gpucct/gpucct.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void play(struct work work)
{
    standin_choose_id(work.id);
    TRACE_LAUNCH(cuLaunchKernel, work.function.name, NULL);
    trace_record(&work);
    SUCCEED();
}

__attribute__((noinline)) static void launch_aside(struct work work)
{
    play(work);
}

int main(void)
{
    CUcontext context;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    struct work work = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .id = 1000};
    /* Records come late, so no line is freed. */
    for (char *line = NULL; getline(&line, &(size_t){0}, stdin) > 0; line = NULL) {
        work.function.name = strsep(&line, " \n");
        work.id++;
        work.start = strtoull(line, &line, 10);
        work.ns = strtoull(line, &line, 10);
        if (strcmp(work.function.name, "flush") == 0)
            gpucct_flush_times();
        else if (strcmp(work.function.name, "die") == 0)
            raise(SIGKILL);
        else
            (strstr(line, "aside") ? launch_aside : play)(work);
    }
    return 0;
}
