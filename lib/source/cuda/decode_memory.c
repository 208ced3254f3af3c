/* Reads the address and size of CUDA allocations and releases. */
#include "lib/source/cuda/driver_calls.h"

#include "lib/source/cuda/array_size.h"
#include "lib/source/cuda/pools.h"

#define RESULT(pointer) (details->failed ? 0 : (uintptr_t)(*(pointer)))

static void set_memory(struct call_details *details, enum address_space space, uintptr_t address,
                       uint64_t bytes)
{
    details->memory = (struct allocation_key){space, address};
    details->bytes = bytes;
}

/* The managed, asynchronous and pool forms begin with the same two parameters. */
static void device_alloc(const void *parameters, struct call_details *details)
{
    const cuMemAlloc_v2_params *call = parameters;
    set_memory(details, SPACE_POINTERS, RESULT(call->dptr), call->bytesize);
}

static void managed_alloc(const void *parameters, struct call_details *details)
{
    device_alloc(parameters, details);
    details->attributes.memory |= CCT_MEMORY_MANAGED;
}

static void ordered_alloc(const void *parameters, struct call_details *details)
{
    device_alloc(parameters, details);
    details->outlives_context = true;
}

static void pool_alloc(const void *parameters, struct call_details *details)
{
    ordered_alloc(parameters, details);
    place_pooled_allocation(details, ((const cuMemAllocFromPoolAsync_params *)parameters)->pool);
}

static void pitched_alloc(const void *parameters, struct call_details *details)
{
    const cuMemAllocPitch_v2_params *call = parameters;
    size_t pitch = details->failed ? call->WidthInBytes : *call->pPitch;
    set_memory(details, SPACE_POINTERS, RESULT(call->dptr), pitch * call->Height);
}

static void host_alloc(const void *parameters, struct call_details *details)
{
    const cuMemAllocHost_v2_params *call = parameters;
    set_memory(details, SPACE_POINTERS, RESULT(call->pp), call->bytesize);
}

static void host_register(const void *parameters, struct call_details *details)
{
    const cuMemHostRegister_v2_params *call = parameters;
    set_memory(details, SPACE_POINTERS, (uintptr_t)call->p, call->bytesize);
}

static void physical_alloc(const void *parameters, struct call_details *details)
{
    const cuMemCreate_params *call = parameters;
    set_memory(details, SPACE_HANDLES, RESULT(call->handle), call->size);
    details->outlives_context = true;
    if (call->prop)
        place_allocation(details, call->prop->location);
}

static void set_array(struct call_details *details, const CUarray *handle,
                      const CUDA_ARRAY3D_DESCRIPTOR *array)
{
    set_memory(details, SPACE_HANDLES, RESULT(handle), array_size(array, 1));
    if (!details->failed)
        array_learn(*handle, array);
}

static void array_alloc(const void *parameters, struct call_details *details)
{
    const cuArrayCreate_v2_params *call = parameters;
    const CUDA_ARRAY_DESCRIPTOR *flat = call->pAllocateArray;
    if (!flat)
        return;
    CUDA_ARRAY3D_DESCRIPTOR array = {flat->Width,  flat->Height,      0,
                                     flat->Format, flat->NumChannels, 0};
    set_array(details, call->pHandle, &array);
}

static void array_3d_alloc(const void *parameters, struct call_details *details)
{
    const cuArray3DCreate_v2_params *call = parameters;
    if (call->pAllocateArray)
        set_array(details, call->pHandle, call->pAllocateArray);
}

static void mipmap_alloc(const void *parameters, struct call_details *details)
{
    const cuMipmappedArrayCreate_params *call = parameters;
    if (call->pMipmappedArrayDesc)
        set_memory(details, SPACE_HANDLES, RESULT(call->pHandle),
                   array_size(call->pMipmappedArrayDesc, call->numMipmapLevels));
}

/* Every release has the pointer or handle as its first parameter. Some serve host memory too. */
static void release(const void *parameters, struct call_details *details, enum address_space space)
{
    uintptr_t word;
    memcpy(&word, parameters, sizeof word);
    set_memory(details, space, word, 0);
    const struct row_ref *owner = allocation_owner_of(details->memory);
    details->attributes.target = row_site(owner);
    if (owner && owner->kind == CCT_PINNED_ALLOC)
        details->kind = CCT_PINNED_FREE;
}

static void pointer_free(const void *parameters, struct call_details *details)
{
    release(parameters, details, SPACE_POINTERS);
}

static void handle_free(const void *parameters, struct call_details *details)
{
    release(parameters, details, SPACE_HANDLES);
}

static decode_function *const decoders[MAX_CALLBACK_ID] = {
    [DRIVER_ID(cuMemAlloc_v2)] = device_alloc,
    [DRIVER_ID(cuMemAllocManaged)] = managed_alloc,
    [DRIVER_ID(cuMemAllocAsync)] = ordered_alloc,
    [DRIVER_ID(cuMemAllocAsync_ptsz)] = ordered_alloc,
    [DRIVER_ID(cuMemAllocFromPoolAsync)] = pool_alloc,
    [DRIVER_ID(cuMemAllocFromPoolAsync_ptsz)] = pool_alloc,
    [DRIVER_ID(cuMemAllocPitch_v2)] = pitched_alloc,
    [DRIVER_ID(cuMemAllocHost_v2)] = host_alloc,
    [DRIVER_ID(cuMemHostAlloc)] = host_alloc,
    [DRIVER_ID(cuMemHostAlloc_v2)] = host_alloc,
    [DRIVER_ID(cuMemHostRegister)] = host_register,
    [DRIVER_ID(cuMemHostRegister_v2)] = host_register,
    [DRIVER_ID(cuMemCreate)] = physical_alloc,
    [DRIVER_ID(cuArrayCreate_v2)] = array_alloc,
    [DRIVER_ID(cuArray3DCreate_v2)] = array_3d_alloc,
    [DRIVER_ID(cuMipmappedArrayCreate)] = mipmap_alloc,
    [DRIVER_ID(cuMemFree_v2)] = pointer_free,
    [DRIVER_ID(cuMemFreeAsync)] = pointer_free,
    [DRIVER_ID(cuMemFreeAsync_ptsz)] = pointer_free,
    [DRIVER_ID(cuMemFreeHost)] = pointer_free,
    [DRIVER_ID(cuMemHostUnregister)] = pointer_free,
    [DRIVER_ID(cuMemRelease)] = handle_free,
    [DRIVER_ID(cuArrayDestroy)] = handle_free,
    [DRIVER_ID(cuMipmappedArrayDestroy)] = handle_free,
};

decode_function *memory_decoder(uint32_t id)
{
    return decoders[id];
}
