/* The stand-in driver's allocations, copies and fills. */
#include "test/standin/standin.h"

#include <stdlib.h>
#include <string.h>

#define DEVICE_MEMORY (UINT64_C(1) << 32U)
#define PITCH 512U

static void *host(CUdeviceptr address)
{
    return (void *)(uintptr_t)address;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes)
{
    *address = bytes < DEVICE_MEMORY ? (uintptr_t)calloc(1, bytes) : 0;
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult release(void *pointer)
{
    free(pointer);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    TRACE(cuMemAlloc_v2, dptr, bytesize);
    return trace_exit(&call, allocate(dptr, bytesize));
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    TRACE(cuMemAllocManaged, dptr, bytesize, flags);
    return trace_exit(&call, allocate(dptr, bytesize));
}

CUresult cuMemAllocPitch(CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes, size_t Height,
                         unsigned ElementSizeBytes)
{
    TRACE(cuMemAllocPitch_v2, dptr, pPitch, WidthInBytes, Height, ElementSizeBytes);
    *pPitch = (WidthInBytes + PITCH - 1) / PITCH * PITCH;
    return trace_exit(&call, allocate(dptr, *pPitch * Height));
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    TRACE(cuMemAllocHost_v2, pp, bytesize);
    *pp = calloc(1, bytesize);
    return trace_exit(&call, *pp ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY);
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    TRACE(cuMemFree_v2, dptr);
    return trace_exit(&call, release(host(dptr)));
}

CUresult cuMemFreeHost(void *p)
{
    TRACE(cuMemFreeHost, p);
    return trace_exit(&call, release(p));
}

static struct work copy_work(uint8_t direction, size_t bytes)
{
    return (struct work){.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                         .direction = direction,
                         .bytes = bytes,
                         .ns = COPY_NS(bytes),
                         .copies = 1};
}

static CUresult copy(struct traced_call *call, CUstream stream, uint8_t direction, void *to,
                     const void *from, size_t bytes)
{
    memmove(to, from, bytes);
    stream_submit(stream, call, copy_work(direction, bytes));
    if (!stream)
        trace_wait();
    return trace_exit(call, CUDA_SUCCESS);
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    TRACE(cuMemcpyHtoD_v2, dstDevice, srcHost, ByteCount);
    return copy(&call, NULL, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, host(dstDevice), srcHost, ByteCount);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    TRACE(cuMemcpyHtoDAsync_v2, dstDevice, srcHost, ByteCount, hStream);
    return copy(&call, hStream, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, host(dstDevice), srcHost,
                ByteCount);
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    TRACE(cuMemcpyDtoH_v2, dstHost, srcDevice, ByteCount);
    return copy(&call, NULL, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, dstHost, host(srcDevice), ByteCount);
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount)
{
    TRACE(cuMemcpyDtoD_v2, dstDevice, srcDevice, ByteCount);
    return copy(&call, NULL, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, host(dstDevice), host(srcDevice),
                ByteCount);
}

/* The record's direction is left unknown, so the profile's must come from the addresses. */
CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount)
{
    TRACE(cuMemcpy, dst, src, ByteCount);
    return copy(&call, NULL, CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN, host(dst), host(src), ByteCount);
}

CUresult cuMemcpyPeer(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                      CUcontext srcContext, size_t ByteCount)
{
    TRACE(cuMemcpyPeer, dstDevice, dstContext, srcDevice, srcContext, ByteCount);
    memmove(host(dstDevice), host(srcDevice), ByteCount);
    struct work work = copy_work(CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, ByteCount);
    work.kind = CUPTI_ACTIVITY_KIND_MEMCPY2;
    trace_work(&call, work);
    return trace_exit(&call, CUDA_SUCCESS);
}

/* Host to device only. Each row is a record of its own, as one call may yield many. */
CUresult cuMemcpy2D(const CUDA_MEMCPY2D *pCopy)
{
    TRACE(cuMemcpy2D_v2, pCopy);
    for (size_t row = 0; row < pCopy->Height; row++) {
        memmove(host(pCopy->dstDevice + row * pCopy->dstPitch),
                (const char *)pCopy->srcHost + row * pCopy->srcPitch, pCopy->WidthInBytes);
        trace_work(&call, copy_work(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, pCopy->WidthInBytes));
    }
    return trace_exit(&call, CUDA_SUCCESS);
}

#if CUDA_VERSION >= 13000
/* Host to device only. The copies merge into one record. */
/* NOLINTBEGIN(readability-non-const-parameter): cuda.h declares it so. */
CUresult cuMemcpyBatchAsync(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
                            CUmemcpyAttributes *attrs, size_t *attrsIdxs, size_t numAttrs,
                            CUstream hStream)
{
    TRACE(cuMemcpyBatchAsync_v2, dsts, srcs, sizes, count, attrs, attrsIdxs, numAttrs, hStream);
    size_t bytes = 0;
    for (size_t i = 0; i < count; bytes += sizes[i++])
        memmove(host(dsts[i]), host(srcs[i]), sizes[i]);
    struct work work = copy_work(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, bytes);
    work.copies = count;
    trace_work(&call, work);
    return trace_exit(&call, CUDA_SUCCESS);
}
/* NOLINTEND(readability-non-const-parameter) */
#endif

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    TRACE(cuMemsetD8Async, dstDevice, uc, N, hStream);
    memset(host(dstDevice), uc, N);
    stream_submit(hStream, &call,
                  (struct work){.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = N, .ns = FILL_NS(N)});
    return trace_exit(&call, CUDA_SUCCESS);
}
