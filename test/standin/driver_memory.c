/* The stand-in driver's allocations, other than virtual ones and those in a stream's order. */
#include "test/standin/driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define KIND(name) CUPTI_ACTIVITY_MEMORY_KIND_##name
#define ID(name) SANITIZER_CBID_RESOURCE_##name

enum {
    MAX_BLOCKS = 16384,
    PITCH = 512,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block blocks[MAX_BLOCKS];
static unsigned block_count;
static _Atomic bool has_been_managed;

static unsigned place_of(uint64_t address)
{
    unsigned place = 0;
    while (place < block_count && address - blocks[place].address >= blocks[place].size)
        place++;
    return place;
}

struct block block_at(uint64_t address)
{
    pthread_mutex_lock(&lock);
    unsigned place = place_of(address);
    struct block found =
        place < block_count ? blocks[place] : (struct block){.kind = KIND(PAGEABLE)};
    pthread_mutex_unlock(&lock);
    return found;
}

bool block_has_been_managed(void)
{
    return has_been_managed;
}

void block_add(struct block block)
{
    if (block.kind == KIND(MANAGED))
        has_been_managed = true;
    pthread_mutex_lock(&lock);
    if (block_count == MAX_BLOCKS)
        abort();
    blocks[block_count++] = block;
    pthread_mutex_unlock(&lock);
}

void block_remove(uint64_t address)
{
    pthread_mutex_lock(&lock);
    unsigned place = place_of(address);
    if (place < block_count)
        blocks[place] = blocks[--block_count];
    pthread_mutex_unlock(&lock);
}

void block_adopt(uint64_t address, size_t bytes, CUpti_ActivityMemoryKind kind, uint32_t callback)
{
    struct block block = {address, bytes, kind, current_device(), 0};
    block_add(block);
    if (callback)
        announce_memory(callback, block, 0);
}

void block_disown(uint64_t address, uint32_t callback)
{
    if (address && callback)
        announce_memory(callback, block_at(address), 0);
    block_remove(address);
}

/* Mapped, so that a block that was just released goes to the next of its size. */
CUresult block_allocate(CUdeviceptr *address, size_t bytes, CUpti_ActivityMemoryKind kind,
                        uint32_t callback)
{
    void *memory = bytes < DEVICE_MEMORY ? mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                         : MAP_FAILED;
    if (memory == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *address = (uintptr_t)memory;
    block_adopt(*address, bytes, kind, callback);
    return CUDA_SUCCESS;
}

CUresult block_release(uint64_t address, uint32_t callback)
{
    uint64_t size = block_at(address).size;
    block_disown(address, callback);
    if (size)
        munmap(host(address), size);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    TRACE(cuMemAlloc, dptr, bytesize);
    return trace_exit(&call, block_allocate(dptr, bytesize, KIND(DEVICE), ID(DEVICE_MEMORY_ALLOC)));
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    TRACE(cuMemAllocManaged, dptr, bytesize, flags);
    return trace_exit(&call,
                      block_allocate(dptr, bytesize, KIND(MANAGED), ID(DEVICE_MEMORY_ALLOC)));
}

CUresult cuMemAllocPitch(CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes, size_t Height,
                         unsigned ElementSizeBytes)
{
    TRACE(cuMemAllocPitch, dptr, pPitch, WidthInBytes, Height, ElementSizeBytes);
    *pPitch = (WidthInBytes + PITCH - 1) / PITCH * PITCH;
    return trace_exit(
        &call, block_allocate(dptr, *pPitch * Height, KIND(DEVICE), ID(DEVICE_MEMORY_ALLOC)));
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    TRACE(cuMemFree, dptr);
    return trace_exit(&call, block_release(dptr, ID(DEVICE_MEMORY_FREE)));
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    TRACE(cuMemAllocHost, pp, bytesize);
    return trace_exit(
        &call, block_allocate((CUdeviceptr *)pp, bytesize, KIND(PINNED), ID(HOST_MEMORY_ALLOC)));
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    TRACE(cuMemHostAlloc, pp, bytesize, Flags);
    return trace_exit(
        &call, block_allocate((CUdeviceptr *)pp, bytesize, KIND(PINNED), ID(HOST_MEMORY_ALLOC)));
}

CUresult cuMemFreeHost(void *p)
{
    TRACE(cuMemFreeHost, p);
    return trace_exit(&call, block_release((uintptr_t)p, ID(HOST_MEMORY_FREE)));
}

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
    TRACE(cuMemHostRegister, p, bytesize, Flags);
    block_adopt((uintptr_t)p, bytesize, KIND(PINNED), ID(HOST_MEMORY_ALLOC));
    return SUCCEED();
}

CUresult cuMemHostUnregister(void *p)
{
    TRACE(cuMemHostUnregister, p);
    block_disown((uintptr_t)p, ID(HOST_MEMORY_FREE));
    return SUCCEED();
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned Flags)
{
    if (Flags != 0 || block_at((uintptr_t)p).kind != KIND(PINNED))
        return CUDA_ERROR_INVALID_VALUE;
    *pdptr = (uintptr_t)p;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr)
{
    struct block block = block_at(dptr);
    if (pbase)
        *pbase = block.address;
    if (psize)
        *psize = block.size;
    return block.size ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    uint64_t used = 0;
    pthread_mutex_lock(&lock);
    for (const struct block *block = blocks; block < blocks + block_count; block++) {
        if (block->kind != KIND(PINNED) && block->device == current_device())
            used += block->size;
    }
    pthread_mutex_unlock(&lock);
    *free = used < DEVICE_MEMORY ? DEVICE_MEMORY - used : 0;
    *total = DEVICE_MEMORY;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *poolProps)
{
    static char the_pool;
    TRACE(cuMemPoolCreate, pool, poolProps);
    *pool = (CUmemoryPool)&the_pool;
    announce_resource(ID(MEMPOOL_CREATED), &(Sanitizer_ResourceMempoolData){.memoryPool = *pool});
    return SUCCEED();
}

/* An array's handle is the address of its memory, at 16 bytes an element. */
CUresult cuArrayCreate(CUarray *pHandle, const CUDA_ARRAY_DESCRIPTOR *pAllocateArray)
{
    TRACE(cuArrayCreate, pHandle, pAllocateArray);
    size_t rows = pAllocateArray->Height ? pAllocateArray->Height : 1;
    CUresult result =
        block_allocate((CUdeviceptr *)pHandle, 16 * pAllocateArray->Width * rows, KIND(ARRAY), 0);
    announce_resource(ID(ARRAY_CREATED), &(Sanitizer_ResourceArrayData){.hArray = *pHandle});
    return trace_exit(&call, result);
}

CUresult cuArrayDestroy(CUarray hArray)
{
    TRACE(cuArrayDestroy, hArray);
    announce_resource(ID(ARRAY_DESTROYED), &(Sanitizer_ResourceArrayData){.hArray = hArray});
    return trace_exit(&call, block_release((uintptr_t)hArray, 0));
}
