/* The stand-in runtime's allocations, copies and fills. */
#include "test/standin/runtime.h"

static CUdeviceptr device(const void *pointer)
{
    return (uintptr_t)pointer;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return THROUGH_DRIVER(cuMemAlloc((CUdeviceptr *)devPtr, size));
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    return THROUGH_DRIVER(cuMemAllocManaged((CUdeviceptr *)devPtr, size, flags));
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height)
{
    return THROUGH_DRIVER(cuMemAllocPitch((CUdeviceptr *)devPtr, pitch, width, height, 4));
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    (void)flags;
    return THROUGH_DRIVER(cuMemAllocHost(pHost, size));
}

cudaError_t cudaFree(void *devPtr)
{
    return THROUGH_DRIVER(cuMemFree(device(devPtr)));
}

cudaError_t cudaFreeHost(void *ptr)
{
    return THROUGH_DRIVER(cuMemFreeHost(ptr));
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
    return THROUGH_DRIVER(internal_copy(dst, src, count, kind));
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    if (kind != cudaMemcpyHostToDevice)
        return cudaErrorNotSupported;
    return THROUGH_DRIVER(cuMemcpyHtoDAsync(device(dst), src, count, stream));
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    (void)dstDevice, (void)srcDevice;
    return THROUGH_DRIVER(cuMemcpyPeer(device(dst), NULL, device(src), NULL, count));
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
    return kind == cudaMemcpyHostToDevice ? THROUGH_DRIVER(cuMemcpy2D(&copy))
                                          : cudaErrorNotSupported;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    return THROUGH_DRIVER(cuMemsetD8Async(device(devPtr), (unsigned char)value, count, stream));
}
