/* The stand-in driver's virtual memory management. */
#include "test/standin/driver.h"

#include <stdlib.h>

enum {
    GRANULARITY = 2 << 20
};

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *prop,
                                       CUmemAllocationGranularity_flags option)
{
    TRACE(cuMemGetAllocationGranularity, granularity, prop, option);
    *granularity = GRANULARITY;
    return SUCCEED();
}

CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags)
{
    TRACE(cuMemAddressReserve, ptr, size, alignment, addr, flags);
    *ptr = (uintptr_t)calloc(1, size);
    announce_resource(SANITIZER_CBID_RESOURCE_VIRTUAL_RESERVE,
                      &(Sanitizer_ResourceVirtualRange){*ptr, size});
    return SUCCEED();
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *prop, unsigned long long flags)
{
    static _Atomic uint32_t handles;
    TRACE(cuMemCreate, handle, size, prop, flags);
    *handle = ++handles;
    return SUCCEED();
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *addr)
{
    TRACE(cuMemRetainAllocationHandle, handle, addr);
    *handle = block_at((uintptr_t)addr).handle;
    return trace_exit(&call, *handle ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    TRACE(cuMemRelease, handle);
    return SUCCEED();
}

/* The Sanitizer API sees such memory only while it has an address. */
CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags)
{
    TRACE(cuMemMap, ptr, size, offset, handle, flags);
    struct block block = {ptr, size, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, current_device(), handle};
    block_add(block);
    announce_memory(SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC, block, 0);
    return SUCCEED();
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc, size_t count)
{
    TRACE(cuMemSetAccess, ptr, size, desc, count);
    return SUCCEED();
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size)
{
    TRACE(cuMemUnmap, ptr, size);
    block_disown(ptr, SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE);
    return SUCCEED();
}
