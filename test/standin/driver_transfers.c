/* The driver's copies and fills. Compiled in both default forms. */
#include "test/standin/driver.h"

#include <string.h>

static void copy_on(CUstream stream, const struct traced_call *call, uint64_t to, uint64_t from,
                    size_t bytes)
{
    memmove(host(to), host(from), bytes);
    stream_submit(stream, call, copy_work(to, from, bytes));
}

static void wait_for_copy(void)
{
    /* With no call around it, nothing would tell the announced wait from the program's. */
    if (standin_option("no_driver_api"))
        timeline_wait(timeline_stream_end(stream_of(NULL)));
    else
        stream_wait(stream_of(NULL));
}

#define START_COPY(stream, to, from)                                                               \
    copy_on(stream_of(stream), &call, (uintptr_t)(to), (uintptr_t)(from), ByteCount)
#define COPY_ASYNC(stream, to, from) (START_COPY(stream, to, from), SUCCEED())
#define COPY(to, from) (START_COPY(NULL, to, from), wait_for_copy(), SUCCEED())

/* A call's blocking form and its asynchronous one. The names are cuda.h's. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LINEAR_COPY(blocking, asynchronous, target_type, target, source_type, source)              \
    CUresult blocking(target_type target, source_type source, size_t ByteCount)                    \
    {                                                                                              \
        TRACE(blocking, target, source, ByteCount);                                                \
        return COPY(target, source);                                                               \
    }                                                                                              \
    CUresult asynchronous(target_type target, source_type source, size_t ByteCount,                \
                          CUstream hStream)                                                        \
    {                                                                                              \
        TRACE(asynchronous, target, source, ByteCount, hStream);                                   \
        return COPY_ASYNC(hStream, target, source);                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

LINEAR_COPY(cuMemcpyHtoD, cuMemcpyHtoDAsync, CUdeviceptr, dstDevice, const void *, srcHost)
LINEAR_COPY(cuMemcpyDtoH, cuMemcpyDtoHAsync, void *, dstHost, CUdeviceptr, srcDevice)
LINEAR_COPY(cuMemcpyDtoD, cuMemcpyDtoDAsync, CUdeviceptr, dstDevice, CUdeviceptr, srcDevice)
LINEAR_COPY(cuMemcpy, cuMemcpyAsync, CUdeviceptr, dst, CUdeviceptr, src)

CUresult cuMemcpyPeer(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                      CUcontext srcContext, size_t ByteCount)
{
    TRACE(cuMemcpyPeer, dstDevice, dstContext, srcDevice, srcContext, ByteCount);
    return COPY(dstDevice, srcDevice);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                           CUcontext srcContext, size_t ByteCount, CUstream hStream)
{
    TRACE(cuMemcpyPeerAsync, dstDevice, dstContext, srcDevice, srcContext, ByteCount, hStream);
    return COPY_ASYNC(hStream, dstDevice, srcDevice);
}

CUresult cuMemcpyHtoA(CUarray dstArray, size_t dstOffset, const void *srcHost, size_t ByteCount)
{
    TRACE(cuMemcpyHtoA, dstArray, dstOffset, srcHost, ByteCount);
    return COPY(dstArray, srcHost);
}

CUresult cuMemcpyAtoH(void *dstHost, CUarray srcArray, size_t srcOffset, size_t ByteCount)
{
    TRACE(cuMemcpyAtoH, dstHost, srcArray, srcOffset, ByteCount);
    return COPY(dstHost, srcArray);
}

/* Host to device only. Each row is a record of its own, as one call may yield many. */
CUresult cuMemcpy2D(const CUDA_MEMCPY2D *pCopy)
{
    TRACE(cuMemcpy2D, pCopy);
    struct work row = copy_work(pCopy->dstDevice, (uintptr_t)pCopy->srcHost, pCopy->WidthInBytes);
    row.id = call.data.correlationId;
    for (size_t i = 0; i < pCopy->Height; i++)
        stream_run(stream_of(NULL), row);
    row.bytes *= pCopy->Height;
    announce_work(&row);
    return SUCCEED();
}

/* Device to host only. */
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *pCopy, CUstream hStream)
{
    TRACE(cuMemcpy3DAsync, pCopy, hStream);
    stream_submit(stream_of(hStream), &call,
                  copy_work((uintptr_t)pCopy->dstHost, pCopy->srcDevice,
                            pCopy->WidthInBytes * pCopy->Height * pCopy->Depth));
    return SUCCEED();
}

#if CUDA_VERSION >= 13000
/* Neighbours that go the same way merge into one record. */
static void add_to_batch(struct work *merged, const struct traced_call *call, CUstream stream,
                         struct work next)
{
    if (merged->copies && merged->direction == next.direction &&
        merged->source_kind == next.source_kind) {
        merged->copies++;
        merged->bytes += next.bytes;
        merged->ns = COPY_NS(merged->bytes);
    } else {
        merged->id = call->data.correlationId;
        if (merged->copies)
            stream_run(stream_of(stream), *merged);
        *merged = next;
    }
    /* The real Sanitizer API says nothing of a batch's copies to and from the host. */
    if (is_within_device(&next))
        announce_work(&next);
}

/* NOLINTBEGIN(readability-non-const-parameter): cuda.h declares it so. */
CUresult cuMemcpyBatchAsync(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
                            CUmemcpyAttributes *attrs, size_t *attrsIdxs, size_t numAttrs,
                            CUstream hStream)
{
    TRACE(cuMemcpyBatchAsync, dsts, srcs, sizes, count, attrs, attrsIdxs, numAttrs, hStream);
    struct work merged = {0};
    for (size_t i = 0; i < count; i++)
        add_to_batch(&merged, &call, hStream, copy_work(dsts[i], srcs[i], sizes[i]));
    add_to_batch(&merged, &call, hStream, (struct work){0});
    return SUCCEED();
}
/* NOLINTEND(readability-non-const-parameter) */

static uint64_t address_of(const CUmemcpy3DOperand *side)
{
    return side->type == CU_MEMCPY_OPERAND_TYPE_POINTER ? side->op.ptr.ptr
                                                        : (uintptr_t)side->op.array.array;
}

/* An array's elements are taken for floats. */
CUresult cuMemcpy3DBatchAsync(size_t numOps, CUDA_MEMCPY3D_BATCH_OP *opList,
                              unsigned long long flags, CUstream hStream)
{
    TRACE(cuMemcpy3DBatchAsync, numOps, opList, flags, hStream);
    struct work merged = {0};
    for (const CUDA_MEMCPY3D_BATCH_OP *copy = opList; copy < opList + numOps; copy++) {
        size_t element = copy->dst.type == CU_MEMCPY_OPERAND_TYPE_ARRAY ? sizeof(float) : 1;
        add_to_batch(
            &merged, &call, hStream,
            copy_work(address_of(&copy->dst), address_of(&copy->src),
                      element * copy->extent.width * copy->extent.height * copy->extent.depth));
    }
    add_to_batch(&merged, &call, hStream, (struct work){0});
    return SUCCEED();
}
#endif

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N)
{
    TRACE(cuMemsetD8, dstDevice, uc, N);
    memset(host(dstDevice), uc, N);
    stream_submit(stream_of(NULL), &call, fill_work(dstDevice, 1, N, 1));
    return SUCCEED();
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    TRACE(cuMemsetD8Async, dstDevice, uc, N, hStream);
    memset(host(dstDevice), uc, N);
    stream_submit(stream_of(hStream), &call, fill_work(dstDevice, 1, N, 1));
    return SUCCEED();
}

CUresult cuMemsetD16(CUdeviceptr dstDevice, unsigned short us, size_t N)
{
    TRACE(cuMemsetD16, dstDevice, us, N);
    stream_submit(stream_of(NULL), &call, fill_work(dstDevice, sizeof us, N, 1));
    return SUCCEED();
}

CUresult cuMemsetD2D32Async(CUdeviceptr dstDevice, size_t dstPitch, unsigned ui, size_t Width,
                            size_t Height, CUstream hStream)
{
    TRACE(cuMemsetD2D32Async, dstDevice, dstPitch, ui, Width, Height, hStream);
    stream_submit(stream_of(hStream), &call, fill_work(dstDevice, sizeof ui, Width, Height));
    return SUCCEED();
}
