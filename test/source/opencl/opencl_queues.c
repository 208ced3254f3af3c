/* Commands that finish out of the order of their calls, or not for a long time. */
#include "test/support/programs/opencl_setup.h"

#include <gpucct/gpucct.h>

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
    DEVICES = 2,
    THREADS = 4,
    ROUNDS = 150,
    BYTES = 1 << 16
};

static struct place {
    cl_context context;
    /* Two that keep their order, and one that does not. */
    cl_command_queue queues[3];
} places[DEVICES];

static void spin(void *argument)
{
    for (volatile int left = *(int *)argument; left > 0; left--)
        continue;
}

static void launch(cl_command_queue where, int length, const cl_event *after)
{
    OK(clEnqueueNativeKernel(where, spin, &length, sizeof length, 0, NULL, NULL, after ? 1 : 0,
                             after, NULL));
}

static void open_place(struct place *place, cl_device_id own)
{
    place->context = clCreateContext(NULL, 1, &own, NULL, NULL, NULL);
    for (int i = 0; i < 3; i++)
        place->queues[i] = clCreateCommandQueue(
            place->context, own, i == 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, NULL);
}

static void *work_at_random(void *argument)
{
    unsigned seed = (unsigned)(uintptr_t)argument;
    cl_mem buffers[DEVICES];
    for (int i = 0; i < DEVICES; i++)
        buffers[i] = clCreateBuffer(places[i].context, 0, BYTES, NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        int index = rand_r(&seed) % DEVICES;
        const struct place *place = &places[index];
        cl_event gate = clCreateUserEvent(place->context, NULL);
        for (int i = rand_r(&seed) % 6; i > 0; i--)
            launch(place->queues[rand_r(&seed) % 3], 1 << rand_r(&seed) % 19,
                   rand_r(&seed) % 4 ? NULL : &gate);
        usleep((unsigned)rand_r(&seed) % 2000);
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        OK(clReleaseEvent(gate));
        char host[64] = {0};
        if (rand_r(&seed) % 3 == 0)
            OK(clEnqueueWriteBuffer(place->queues[rand_r(&seed) % 3], buffers[index], CL_TRUE, 0,
                                    sizeof host, host, 0, NULL, NULL));
    }
    return NULL;
}

/* The threads share all the queues of two devices. */
static void crowd(void)
{
    cl_platform_id platform;
    cl_device_id devices[DEVICES];
    pthread_t threads[THREADS];
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, DEVICES, devices, NULL));
    for (int i = 0; i < DEVICES; i++)
        open_place(&places[i], devices[i]);
    for (uintptr_t i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, work_at_random, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 3 * DEVICES; i++)
        OK(clFinish(places[i / 3].queues[i % 3]));
}

static void *read_after(void *gate)
{
    char byte;
    OK(clEnqueueReadBuffer(clCreateCommandQueue(context, device, 0, NULL), new_buffer(1), CL_TRUE,
                           0, 1, &byte, 1, (cl_event[]){gate}, NULL));
    return NULL;
}

/* Ten launches finish, while older commands of every sort wait for ever. */
static void overtake(void)
{
    cl_event never = clCreateUserEvent(context, NULL);
    cl_command_queue unordered =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    pthread_t reader;
    EXPECT(pthread_create(&reader, NULL, read_after, never) == 0);
    launch(queue, 1, &never);
    launch(queue, 1, NULL);
    launch(unordered, 1, &never);
    usleep(50000);
    for (int i = 0; i < 10; i++) {
        cl_event done;
        OK(clEnqueueNativeKernel(unordered, spin, &(int){1000}, sizeof(int), 0, NULL, NULL, 0, NULL,
                                 &done));
        OK(clWaitForEvents(1, &done));
    }
}

static void asleep(void)
{
    overtake();
    pause();
}

static void flushed(void)
{
    overtake();
    EXPECT(gpucct_flush() == 0);
    raise(SIGKILL);
}

/* Three launches are called off, and ten follow. */
static void cancelled(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    for (int i = 0; i < 3; i++)
        launch(queue, 1, &gate);
    OK(clSetUserEventStatus(gate, -1));
    for (int i = 0; i < 10; i++) {
        launch(queue, 1000, NULL);
        OK(clFinish(queue));
    }
    pause();
}

/* Only the last gap has a build in it. */
static void late_build(void)
{
    const char *source = "kernel void nothing(void) {}";
    for (int i = 0; i < 3; i++) {
        if (i == 2)
            OK(clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 0, NULL,
                              "", NULL, NULL));
        launch(queue, 1000, NULL);
        OK(clFinish(queue));
        usleep(i == 0 ? 300000 : 0);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(crowd),      SCENARIO(asleep),
                                                SCENARIO(flushed),    SCENARIO(cancelled),
                                                SCENARIO(late_build), {0}};
    open_device();
    find_scenario(scenarios, argv[argc - 1])->run();
    return EXIT_SUCCESS;
}
