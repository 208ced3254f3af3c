/* Registers a kernel with the stand-in runtime as nvcc's code would, and launches it. */
#include "test/support/programs/gpu_scenario.h"

#include <cuda_runtime_api.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
void __cudaRegisterFunction(void **binary, const char *host_function, const char *device_function,
                            const char *name);

static const char kernel[] = "do_nothing";

void driver_open(void)
{
    __cudaRegisterFunction(NULL, kernel, kernel, kernel);
    EXPECT(cudaSetDevice(0) == cudaSuccess);
}

void driver_launch(void)
{
    dim3 one = {1, 1, 1};
    EXPECT(cudaLaunchKernel(kernel, one, one, NULL, 0, NULL) == cudaSuccess);
}

void gpu_wait(void)
{
    EXPECT(cudaDeviceSynchronize() == cudaSuccess);
}

void gpu_ping(void)
{
    gpu_wait();
}
