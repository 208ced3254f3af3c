/*
 * Keeps long kernels queued until it is killed, and prints how many have ended as each one does.
 * usage: busy SHORT-KERNELS-FIRST     these get a profiler used to a high rate
 */
#include "common.cuh"

#include <unistd.h>

enum {
    QUEUE_DEPTH = 3,
    KERNEL_US = 100000,
    MOST_KERNELS = 600,
};

__device__ static unsigned long long device_ns()
{
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

__global__ void spin(unsigned long long ns)
{
    for (unsigned long long start = device_ns(); device_ns() - start < ns;)
        continue;
}

int main(int argc, char **argv)
{
    int short_kernels = argc > 1 ? atoi(argv[1]) : 0;
    cudaEvent_t ended[QUEUE_DEPTH];
    for (cudaEvent_t &event : ended)
        EXPECT(cudaEventCreate(&event));
    for (int i = 0; i < short_kernels; i++)
        spin<<<1, 1>>>(0);
    for (int i = 0; i < MOST_KERNELS; i++) {
        if (i >= QUEUE_DEPTH) {
            EXPECT(cudaEventSynchronize(ended[i % QUEUE_DEPTH]));
            printf("%d\n", short_kernels + i - QUEUE_DEPTH + 1);
            fflush(stdout);
        }
        spin<<<1, 1>>>(KERNEL_US * 1000ULL);
        EXPECT(cudaGetLastError());
        EXPECT(cudaEventRecord(ended[i % QUEUE_DEPTH]));
        /* Shorter than a kernel, so the queue stays full. It paces the stand-in, which runs none.
         */
        usleep(KERNEL_US / 2);
    }
    return 0;
}
