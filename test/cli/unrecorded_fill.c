/* Makes a launch and a fill that gets no record, says so, and then waits for the end of input. */
#include "test/standin/driver.h"

#include <stdio.h>

static CUresult launch_once(void)
{
    struct work work = {
        .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .function.name = "k", .ns = 1000};
    TRACE_LAUNCH(cuLaunchKernel, work.function.name, NULL);
    stream_submit(NULL, &call, work);
    return SUCCEED();
}

static CUresult fill(void)
{
    TRACE(cuMemsetD8_v2, 0, 0, 8);
    return SUCCEED();
}

int main(void)
{
    CUcontext context;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        launch_once() || fill() || cuCtxSynchronize())
        return 1;
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
