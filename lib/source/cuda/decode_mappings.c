/* Notes device addresses that no counted allocation gave, and where pools lie. */
#include "lib/source/cuda/pools.h"

/* An import does not say how long it is, so only its first byte is known. */
enum {
    UNKNOWN_SIZE = 1
};

static void map(const void *parameters, CUcontext context)
{
    (void)context;
    const cuMemMap_params *call = parameters;
    allocation_map(call->ptr, call->size, call->handle, 0);
}

static void unmap(const void *parameters, CUcontext context)
{
    (void)context;
    const cuMemUnmap_params *call = parameters;
    allocation_unmap(call->ptr, call->size);
}

static void retain(const void *parameters, CUcontext context)
{
    (void)context;
    const cuMemRetainAllocationHandle_params *call = parameters;
    allocation_retain((struct allocation_key){SPACE_HANDLES, *call->handle});
}

/* The forms for libraries and graphics begin with the same parameters. Either output is optional.
 */
static void global(const void *parameters, CUcontext context)
{
    const cuModuleGetGlobal_v2_params *call = parameters;
    if (call->dptr)
        allocation_map(*call->dptr, call->bytes ? *call->bytes : UNKNOWN_SIZE, 0,
                       (uintptr_t)context);
}

/* A pool's form begins with the same parameter. */
static void import(const void *parameters, CUcontext context)
{
    const cuIpcOpenMemHandle_v2_params *call = parameters;
    allocation_map(*call->pdptr, UNKNOWN_SIZE, 0, (uintptr_t)context);
}

static void close_import(const void *parameters, CUcontext context)
{
    (void)context;
    allocation_unmap(((const cuIpcCloseMemHandle_params *)parameters)->dptr, UNKNOWN_SIZE);
}

static void external(const void *parameters, CUcontext context)
{
    const cuExternalMemoryGetMappedBuffer_params *call = parameters;
    allocation_map(*call->devPtr, call->bufferDesc->size, 0, (uintptr_t)context);
}

static void graph_memory(const void *parameters, CUcontext context)
{
    (void)context;
    const cuGraphAddMemAllocNode_params *call = parameters;
    allocation_map(call->nodeParams->dptr, call->nodeParams->bytesize, 0, 0);
}

static void new_pool(const void *parameters, CUcontext context)
{
    (void)context;
    const cuMemPoolCreate_params *call = parameters;
    /* Managed memory is the device's, wherever it prefers to be. */
    if (call->poolProps->allocType == CU_MEM_ALLOCATION_TYPE_PINNED)
        pool_learn(*call->pool, call->poolProps->location);
    else
        pool_learn(*call->pool, (CUmemLocation){0});
}

/* The default pool's form has the same parameters, here and below. */
static void pool_of_device(const void *parameters, CUcontext context)
{
    (void)context;
    const cuDeviceGetMemPool_params *call = parameters;
    pool_learn(*call->pool, (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, call->dev});
}

#if CUDA_VERSION >= 13000
static void pool_of_location(const void *parameters, CUcontext context)
{
    (void)context;
    const cuMemGetMemPool_params *call = parameters;
    if (call->type == CU_MEM_ALLOCATION_TYPE_PINNED)
        pool_learn(*call->pool, *call->location);
}
#endif

static mapping_function *const decoders[MAX_CALLBACK_ID] = {
    [DRIVER_ID(cuMemMap)] = map,
    [DRIVER_ID(cuMemUnmap)] = unmap,
    [DRIVER_ID(cuMemRetainAllocationHandle)] = retain,
    [DRIVER_ID(cuModuleGetGlobal_v2)] = global,
    [DRIVER_ID(cuLibraryGetGlobal)] = global,
    [DRIVER_ID(cuLibraryGetManaged)] = global,
    [DRIVER_ID(cuGraphicsResourceGetMappedPointer_v2)] = global,
    [DRIVER_ID(cuIpcOpenMemHandle)] = import,
    [DRIVER_ID(cuIpcOpenMemHandle_v2)] = import,
    [DRIVER_ID(cuMemPoolImportPointer)] = import,
    [DRIVER_ID(cuIpcCloseMemHandle)] = close_import,
    [DRIVER_ID(cuExternalMemoryGetMappedBuffer)] = external,
    [DRIVER_ID(cuGraphAddMemAllocNode)] = graph_memory,
    [DRIVER_ID(cuMemPoolCreate)] = new_pool,
    [DRIVER_ID(cuDeviceGetMemPool)] = pool_of_device,
    [DRIVER_ID(cuDeviceGetDefaultMemPool)] = pool_of_device,
#if CUDA_VERSION >= 13000
    [DRIVER_ID(cuMemGetMemPool)] = pool_of_location,
    [DRIVER_ID(cuMemGetDefaultMemPool)] = pool_of_location,
#endif
};

mapping_function *mapping_decoder(uint32_t id)
{
    return decoders[id];
}
