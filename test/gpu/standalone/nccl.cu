/*
 * Makes communicators, reduces over them and destroys them, and prints what it asked for.
 * usage: nccl GPUS|time     `time` takes two GPUs if there are two
 */
#include "common.cuh"

#include <nccl.h>

/* ncclMemAlloc is what makes NCCL release virtual memory where the program can count it. */
#if NCCL_VERSION_CODE < NCCL_VERSION(2, 19, 0)
int main()
{
    puts("this needs NCCL 2.19 or later");
    return SKIPPED;
}
#else

enum {
    MOST_GPUS = 2,
    /* A range that is left open shows best when the next one nests inside it. */
    COMMUNICATORS = 2,
    STEPS = 20,
    ELEMENTS = 1024,
};

static int gpus;
static ncclComm_t ranks[MOST_GPUS];
static cudaStream_t streams[MOST_GPUS];
static void *inputs[MOST_GPUS], *outputs[MOST_GPUS];
static int launches_outside;

__global__ void outside_nccl(void *)
{
}

/* No range is open here. */
STEP void launch_outside()
{
    EXPECT(cudaSetDevice(0));
    outside_nccl<<<1, 1>>>(nullptr);
    EXPECT(cudaDeviceSynchronize());
    launches_outside++;
}

STEP void allocate_buffers()
{
    const float values[ELEMENTS] = {1};
    for (int gpu = 0; gpu < gpus; gpu++) {
        EXPECT(cudaSetDevice(gpu));
        EXPECT(cudaStreamCreate(&streams[gpu]));
        EXPECT(ncclMemAlloc(&inputs[gpu], sizeof values));
        EXPECT(ncclMemAlloc(&outputs[gpu], sizeof values));
        EXPECT(cudaMemcpy(inputs[gpu], values, sizeof values, cudaMemcpyHostToDevice));
    }
}

STEP void release_buffers()
{
    for (int gpu = 0; gpu < gpus; gpu++) {
        EXPECT(ncclMemFree(inputs[gpu]));
        EXPECT(ncclMemFree(outputs[gpu]));
    }
}

STEP void all_reduce(int steps)
{
    for (int step = 0; step < steps; step++) {
        EXPECT(ncclGroupStart());
        for (int gpu = 0; gpu < gpus; gpu++)
            EXPECT(ncclAllReduce(inputs[gpu], outputs[gpu], ELEMENTS, ncclFloat, ncclSum,
                                 ranks[gpu], streams[gpu]));
        EXPECT(ncclGroupEnd());
    }
    for (int gpu = 0; gpu < gpus; gpu++) {
        EXPECT(cudaSetDevice(gpu));
        EXPECT(cudaStreamSynchronize(streams[gpu]));
    }
}

template <typename Work> static void with_communicator(Work work)
{
    EXPECT(ncclCommInitAll(ranks, gpus, nullptr));
    launch_outside();
    work();
    for (int gpu = 0; gpu < gpus; gpu++)
        EXPECT(ncclCommDestroy(ranks[gpu]));
    launch_outside();
}

int main(int argc, char **argv)
{
    bool timed = argc > 1 && strcmp(argv[1], "time") == 0;
    int present, version;
    EXPECT(cudaGetDeviceCount(&present));
    gpus = timed ? present : argc > 1 ? atoi(argv[1]) : 1;
    gpus = gpus > MOST_GPUS ? MOST_GPUS : gpus;
    if (gpus > present) {
        puts("there is only one GPU");
        return SKIPPED;
    }
    allocate_buffers();
    if (timed) {
        with_communicator([] { print_step_time(all_reduce); });
        return 0;
    }
    for (int i = 0; i < COMMUNICATORS; i++)
        with_communicator([] { all_reduce(STEPS); });
    float sum;
    EXPECT(cudaMemcpy(&sum, outputs[0], sizeof sum, cudaMemcpyDeviceToHost));
    release_buffers();
    EXPECT(ncclGetVersion(&version));
    printf("version %d\noutside %d\nbuffers %d\ncollectives %d\nresult %g\n", version,
           launches_outside, 2 * gpus, COMMUNICATORS * STEPS * gpus, sum);
    return 0;
}
#endif
