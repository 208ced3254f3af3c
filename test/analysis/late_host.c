/*
 * Ten steps, in each of which the host sleeps between a download and a launch. With an argument it
 * then makes two calls that fail, and kills itself.
 */
#include "test/support/programs/kernel_setup.h"

#include <nvtx3/nvToolsExt.h>
#include <signal.h>
#include <unistd.h>

enum {
    STEPS = 10,
    SLEEP_US = 30000,
};

static void fetch(void)
{
    DOWNLOAD();
}

static void step(void)
{
    nvtxRangePushA("step");
    fetch(); // before
    usleep(SLEEP_US);
    LAUNCH(); // after
    for (int i = 0; i < STEPS; i++)
        UPLOAD();
    nvtxRangePop();
}

int main(int argc, char **argv)
{
    (void)argv;
    open_kernel();
    for (int i = 0; i < STEPS; i++)
        step();
    OK(clFinish(queue));
    if (argc == 1)
        return 0;
    for (int i = 0; i < 2; i++)
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, BUFFER_BYTES, host_copy, 0, NULL, NULL);
    return raise(SIGKILL);
}
