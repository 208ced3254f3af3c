/* The stand-in runtime's calls on a stream. Compiled in both default forms. */
#include "test/standin/runtime.h"

#include <string.h>

/* Kokkos does not start until this kernel has stored the architecture that it was compiled for. */
#define KOKKOS_PROBE "query_cuda_kernel_arch"
#define ARCHITECTURE 800

/* The real runtime has frames of its own below each call too. */
static CUresult internal_launch(CUfunction kernel, dim3 grid, dim3 block, void **arguments,
                                size_t shared, cudaStream_t stream)
{
    if (kernel && strstr(kernel->name, KOKKOS_PROBE))
        **(int **)arguments[0] = ARCHITECTURE;
    return cuLaunchKernel(kernel, XYZ(grid), XYZ(block), (unsigned)shared, stream, arguments, NULL);
}

/* nvcc chose this name, and no C header declares it. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __cudaLaunchKernel __cudaLaunchKernel_ptsz
#endif
cudaError_t __cudaLaunchKernel(CUfunction kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream);

cudaError_t __cudaLaunchKernel(CUfunction kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream)
{
    THROUGH_DRIVER(internal_launch(kernel, grid, block, arguments, shared, stream));
}
/* NOLINTEND(bugprone-reserved-identifier) */

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    THROUGH_DRIVER(
        internal_launch(runtime_kernel(func), gridDim, blockDim, args, sharedMem, stream));
}

cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                        size_t sharedMem, cudaStream_t stream)
{
    THROUGH_DRIVER(cuLaunchCooperativeKernel(runtime_kernel(func), XYZ(gridDim), XYZ(blockDim),
                                             (unsigned)sharedMem, stream, args));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
    CUlaunchConfig launch = {XYZ(config->gridDim), XYZ(config->blockDim),
                             (unsigned)config->dynamicSmemBytes, .hStream = config->stream};
    THROUGH_DRIVER(cuLaunchKernelEx(&launch, runtime_kernel(func), args, NULL));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    THROUGH_DRIVER(cuStreamSynchronize(stream));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    THROUGH_DRIVER(cuEventRecord(event, stream));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    THROUGH_DRIVER(cuStreamWaitEvent(stream, event, flags));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    THROUGH_DRIVER(cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    THROUGH_DRIVER(cuStreamEndCapture(stream, pGraph));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    THROUGH_DRIVER(cuGraphLaunch(graphExec, stream));
}

cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
{
    THROUGH_DRIVER(cuMemAllocAsync((CUdeviceptr *)devPtr, size, hStream));
}

cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream)
{
    THROUGH_DRIVER(cuMemFreeAsync(device(devPtr), hStream));
}

static CUresult internal_copy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    switch (kind) {
    case cudaMemcpyHostToDevice:
        return cuMemcpyHtoD(device(to), from, bytes);
    case cudaMemcpyDeviceToHost:
        return cuMemcpyDtoH(to, device(from), bytes);
    case cudaMemcpyDeviceToDevice:
        return cuMemcpyDtoD(device(to), device(from), bytes);
    default:
        return cuMemcpy(device(to), device(from), bytes);
    }
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    THROUGH_DRIVER(internal_copy(dst, src, count, kind));
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    THROUGH_DRIVER(kind == cudaMemcpyHostToDevice
                       ? cuMemcpyHtoDAsync(device(dst), src, count, stream)
                       : cuMemcpyAsync(device(dst), device(src), count, stream));
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind)
{
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = src,
                          .srcPitch = spitch,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = device(dst),
                          .dstPitch = dpitch,
                          .WidthInBytes = width,
                          .Height = height};
    THROUGH_DRIVER(kind == cudaMemcpyHostToDevice ? cuMemcpy2D(&copy) : CUDA_ERROR_NOT_SUPPORTED);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    THROUGH_DRIVER(cuMemsetD8Async(device(devPtr), (unsigned char)value, count, stream));
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    THROUGH_DRIVER(cuMemsetD8(device(devPtr), (unsigned char)value, count));
}

/* Kernels do not run, so a variable's copy on the host can stand for it. */
cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
                               enum cudaMemcpyKind kind)
{
    THROUGH_DRIVER(internal_copy((char *)symbol + offset, src, count, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    (void)kind;
    THROUGH_DRIVER(cuMemcpyHtoDAsync(device(symbol) + offset, src, count, stream));
}
