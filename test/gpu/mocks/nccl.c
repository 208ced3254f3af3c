/* An NCCL with its ranges and its virtual memory. Its faults are open_range and second_release. */
#include "test/gpu/mocks/mock.h"

#include <nvtx3/nvToolsExt.h>

enum {
    GRANULE = 2 << 20,
    MOST_BUFFERS = 4,
};

static struct CUfunc_st reduce = {.name = "ncclDevKernel_AllReduce"};
static CUmemGenericAllocationHandle handles[MOST_BUFFERS];
static int allocated, released, ranks;

static const CUmemAllocationProp on_device = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                              .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};

int ncclCommInitAll(void **communicators, int count)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("NCCL");
    nvtxEventAttributes_t range = {NVTX_VERSION, sizeof range,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = __func__};
    nvtxDomainRangePushEx(domain, &range);
    memset(communicators, 0, count * sizeof *communicators);
    ranks = count;
    cuCtxSynchronize();
    if (!mock_has("open_range"))
        nvtxDomainRangePop(domain);
    return 0;
}

int ncclMemAlloc(CUdeviceptr *buffer)
{
    CUmemGenericAllocationHandle *handle = &handles[allocated++];
    return cuMemCreate(handle, GRANULE, &on_device, 0) ||
           cuMemAddressReserve(buffer, GRANULE, 0, 0, 0) ||
           cuMemMap(*buffer, GRANULE, 0, *handle, 0);
}

/* Buffers are released in the order of their allocation. */
int ncclMemFree(CUdeviceptr buffer)
{
    CUmemGenericAllocationHandle second;
    if (mock_has("second_release") && cuMemCreate(&second, GRANULE, &on_device, 0) == CUDA_SUCCESS)
        cuMemRelease(second);
    return cuMemUnmap(buffer, GRANULE) || cuMemRelease(handles[released++]);
}

int ncclAllReduce(CUdeviceptr input, CUdeviceptr output, size_t count)
{
    return ranks > 1 ? mock_launch(&reduce) : (int)cuMemcpy(output, input, count * sizeof(float));
}

int ncclGetVersion(int *version)
{
    *version = 0;
    return 0;
}

int ncclGroupStart(void)
{
    return 0;
}

int ncclGroupEnd(void) __attribute__((alias("ncclGroupStart")));
int ncclCommDestroy(void) __attribute__((alias("ncclGroupStart")));
