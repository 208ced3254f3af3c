/* The stand-in runtime's launches, streams and graphs, and the hooks that nvcc's code calls. */
#include "test/standin/runtime.h"

#include <stdlib.h>

enum {
    MAX_KERNELS = 256
};

static struct {
    const void *host_function;
    const char *name;
} kernels[MAX_KERNELS];
static unsigned kernel_count;

static _Thread_local cudaError_t last_error;
static _Thread_local struct configuration {
    dim3 grid;
    dim3 block;
    size_t shared;
    cudaStream_t stream;
} pending;

cudaError_t runtime_result(CUresult result)
{
    if (result != CUDA_SUCCESS)
        last_error = (cudaError_t)result;
    return (cudaError_t)result;
}

cudaError_t cudaGetLastError(void)
{
    standin_runtime_call();
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaSuccess ? "no error" : "an error in the stand-in";
}

/* nvcc chose these names, and no C header declares them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void **__cudaRegisterFatBinary(void *binary)
{
    return binary;
}

void __cudaRegisterFatBinaryEnd(void **binary)
{
    (void)binary;
}

void __cudaUnregisterFatBinary(void **binary)
{
    (void)binary;
}

char __cudaInitModule(void **binary)
{
    return (char)(binary != NULL);
}

/* Its further parameters are not needed. */
void __cudaRegisterFunction(void **binary, const char *host_function, const char *device_function,
                            const char *name)
{
    (void)binary, (void)device_function;
    if (kernel_count == MAX_KERNELS)
        abort();
    kernels[kernel_count].host_function = host_function;
    kernels[kernel_count++].name = name;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    pending = (struct configuration){grid, block, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       cudaStream_t *stream)
{
    *grid = pending.grid;
    *block = pending.block;
    *shared = pending.shared;
    *stream = pending.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(CUfunction *kernel, const void *host_function)
{
    for (unsigned i = 0; i < kernel_count; i++) {
        if (kernels[i].host_function == host_function) {
            *kernel = (CUfunction)kernels[i].name;
            return cudaSuccess;
        }
    }
    return cudaErrorInvalidDeviceFunction;
}

/* The real runtime has frames of its own below each call too. */
static cudaError_t internal_launch(CUfunction kernel, struct configuration with, void **arguments)
{
    return THROUGH_DRIVER(cuLaunchKernel(kernel, with.grid.x, with.grid.y, with.grid.z,
                                         with.block.x, with.block.y, with.block.z,
                                         (unsigned)with.shared, with.stream, arguments, NULL));
}

cudaError_t __cudaLaunchKernel(CUfunction kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream)
{
    return internal_launch(kernel, (struct configuration){grid, block, shared, stream}, arguments);
}
/* NOLINTEND(bugprone-reserved-identifier) */

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    CUfunction kernel;
    if (__cudaGetKernel(&kernel, func) != cudaSuccess)
        return cudaErrorInvalidDeviceFunction;
    return internal_launch(kernel, (struct configuration){gridDim, blockDim, sharedMem, stream},
                           args);
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    return THROUGH_DRIVER(cuStreamCreate(pStream, 0));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return THROUGH_DRIVER(cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    return THROUGH_DRIVER(cuStreamEndCapture(stream, pGraph));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags)
{
    return THROUGH_DRIVER(cuGraphInstantiate(pGraphExec, graph, flags));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    return THROUGH_DRIVER(cuGraphLaunch(graphExec, stream));
}

cudaError_t cudaDeviceSynchronize(void)
{
    return THROUGH_DRIVER(cuCtxSynchronize());
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return THROUGH_DRIVER(cuStreamSynchronize(stream));
}

cudaError_t cudaDeviceReset(void)
{
    return THROUGH_DRIVER(cuDevicePrimaryCtxReset(0));
}
