/* What the programs that use the client API share: a little OpenCL work, and their scenarios. */
#ifndef PROGRAMS_CLIENT_H
#define PROGRAMS_CLIENT_H

#include "test/support/programs/opencl_setup.h"
#include "test/support/programs/operation.h"

#include <gpucct/gpucct.h>

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;
static cl_kernel tick;

/* PoCL can crash if the program exits while it compiles a kernel. No call here is counted. */
static inline void let_queue_drain(void)
{
    cl_event last;
    cl_int status = CL_QUEUED;
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &last));
    OK(clFlush(queue));
    while (status > CL_COMPLETE) {
        usleep(1000);
        OK(clGetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    }
}

static inline int run_scenario(char **words, const struct scenario *scenarios)
{
    const char *source = "kernel void tick(void) {}";
    open_device();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    tick = clCreateKernel(program, "tick", NULL);
    arguments = words + 2;
    find_scenario(scenarios, words[1])->run();
    let_queue_drain();
    return EXIT_SUCCESS;
}

/* Returns the context of its own call. */
FRAME static gpucct_handle_t launch(int times)
{
    gpucct_handle_t call;
    EXPECT(gpucct_parent(GPUCCT_SELF, gpucct_context(), &call) == 0);
    for (volatile int i = 0; i < times; i++)
        OK(clEnqueueTask(queue, tick, 0, NULL, NULL));
    return call;
}

static inline int64_t inclusive(gpucct_handle_t handle, const char *metric)
{
    int64_t value;
    EXPECT(gpucct_inclusive(GPUCCT_SELF, handle, metric, &value) == 0);
    return value;
}

static inline int define_metric(const char *name, uint32_t combine)
{
    return gpucct_metric_define(
        &(gpucct_metric_t){.size = sizeof(gpucct_metric_t), .name = name, .combine = combine});
}

static inline void on_threads(int count, size_t stack_size, void *(*function)(void *), void *data)
{
    pthread_t threads[8];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    for (int i = 0; i < count; i++)
        EXPECT(pthread_create(&threads[i], &attributes, function, data) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static inline void in_child(void (*function)(void))
{
    int status;
    fflush(stdout);
    if (fork() == 0) {
        function();
        fflush(stdout);
        _exit(EXIT_SUCCESS);
    }
    EXPECT(wait(&status) > 0 && status == 0);
}

#endif
