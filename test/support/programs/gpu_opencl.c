/* Launches native kernels, since compiling a real one would take most of each run's time. */
#include "test/support/programs/gpu.h"
#include "test/support/programs/opencl_setup.h"

static cl_command_queue idle_queue;

void driver_open(void)
{
    open_device();
    idle_queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
}

static void do_nothing(void *unused)
{
    (void)unused;
}

void driver_launch(void)
{
    int argument = 0;
    OK(clEnqueueNativeKernel(queue, do_nothing, &argument, sizeof argument, 0, NULL, NULL, 0, NULL,
                             NULL));
}

void gpu_wait(void)
{
    OK(clFinish(queue));
}

void gpu_ping(void)
{
    OK(clFinish(idle_queue));
}
