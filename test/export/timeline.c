/* OpenCL work and NVTX ranges whose order in time is known. Each argument names a step. */
#define _GNU_SOURCE
#include "test/support/programs/opencl_setup.h"

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CLOCK_LEAD_SECONDS = 1000
};

/* PoCL's times come from the raw clock. This puts it far from the host's, as a device's is. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    time->tv_sec += clock == CLOCK_MONOTONIC_RAW ? CLOCK_LEAD_SECONDS : 0;
    return result;
}

static void expect_other_clock(cl_event event)
{
    cl_ulong end;
    struct timespec now;
    OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    clock_gettime(CLOCK_MONOTONIC, &now);
    EXPECT(end / 1000000000 > (cl_ulong)now.tv_sec + CLOCK_LEAD_SECONDS / 2);
}

static void idle(void *arguments)
{
    (void)arguments;
    usleep(20000);
}

static void launch_idle(cl_command_queue on, cl_event *event)
{
    OK(clEnqueueNativeKernel(on, idle, NULL, 0, 0, NULL, NULL, 0, NULL, event));
}

static cl_command_queue new_queue(cl_command_queue_properties flags)
{
    cl_command_queue made = clCreateCommandQueue(context, device, flags, NULL);
    EXPECT(made);
    return made;
}

static void queues(void)
{
    static char bytes[64];
    cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event event;
    OK(clEnqueueWriteBuffer(queue, new_buffer(sizeof bytes), CL_TRUE, 0, sizeof bytes, bytes, 0,
                            NULL, NULL));
    for (int i = 0; i < 3; i++)
        launch_idle(timed, &event);
    OK(clFinish(timed));
    expect_other_clock(event);
}

static void out_of_order(void)
{
    cl_command_queue any_order = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int i = 0; i < 8; i++)
        launch_idle(any_order, NULL);
    OK(clFinish(any_order));
}

static void *end_range(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

/* The two started ranges overlap without nesting, and so do the two pushed ones. */
static void ranges(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("mpi");
    nvtxEventAttributes_t halo = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                  .messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = "halo"};
    pthread_t thread;
    nvtxRangeId_t first = nvtxRangeStartA("first");
    nvtxRangeId_t second = nvtxRangeStartA("second");
    nvtxRangePushA("step");
    OK(clFinish(queue));
    nvtxDomainRangePushEx(domain, &halo);
    nvtxMarkA("\"odd\"\n\xff");
    nvtxRangePop();
    EXPECT(pthread_create(&thread, NULL, end_range, &first) == 0);
    pthread_join(thread, NULL);
    nvtxDomainRangePop(domain);
    nvtxRangeEnd(second);
}

static void paused(void)
{
    int (*pause_recording)(void) = dlsym(RTLD_DEFAULT, "gpucct_pause");
    int (*resume_recording)(void) = dlsym(RTLD_DEFAULT, "gpucct_resume");
    nvtxRangePushA("before");
    pause_recording();
    nvtxRangePop();
    ranges();
    queues();
    resume_recording();
    OK(clFinish(queue));
}

/* The child pops a range that stays open in its parent. */
static void forked(void)
{
    nvtxRangePushA("parent");
    pid_t child = fork();
    if (child == 0) {
        nvtxMarkA("child");
        nvtxRangePop();
        _exit(0);
    }
    waitpid(child, NULL, 0);
    OK(clFinish(queue));
}

static void many(void)
{
    for (int i = 0; i < 1000000; i++)
        OK(clFinish(queue));
}

static void die(void)
{
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct scenario steps[] = {{"queues", queues}, {"out_of_order", out_of_order},
                                            {"ranges", ranges}, {"paused", paused},
                                            {"forked", forked}, {"many", many},
                                            {"kill", die},      {0}};
    open_device();
    for (int i = 1; i < argc; i++)
        find_scenario(steps, argv[i])->run();
    return 0;
}
