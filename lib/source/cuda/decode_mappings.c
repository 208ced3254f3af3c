/* Notes device addresses that no counted allocation gave, so that copies find their direction. */
#include "lib/source/cuda/driver_calls.h"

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

/* A library's form begins with the same parameters. Either output is optional. */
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

static mapping_function *const decoders[MAX_CALLBACK_ID] = {
    [DRIVER_ID(cuMemMap)] = map,
    [DRIVER_ID(cuMemUnmap)] = unmap,
    [DRIVER_ID(cuMemRetainAllocationHandle)] = retain,
    [DRIVER_ID(cuModuleGetGlobal_v2)] = global,
    [DRIVER_ID(cuLibraryGetGlobal)] = global,
    [DRIVER_ID(cuIpcOpenMemHandle)] = import,
    [DRIVER_ID(cuIpcOpenMemHandle_v2)] = import,
    [DRIVER_ID(cuMemPoolImportPointer)] = import,
    [DRIVER_ID(cuIpcCloseMemHandle)] = close_import,
    [DRIVER_ID(cuExternalMemoryGetMappedBuffer)] = external,
    [DRIVER_ID(cuGraphAddMemAllocNode)] = graph_memory,
};

mapping_function *mapping_decoder(uint32_t id)
{
    return decoders[id];
}
