/*
 * Reads the size and direction of CUDA copies, fills and prefetches. The per-thread and
 * asynchronous forms of a call begin with the same parameters as the plain one.
 */
#include "lib/source/cupti/driver_calls.h"

#define LINEAR_COPY(function, type, direction)                                                     \
    static void function(const void *parameters, struct call_details *details)                     \
    {                                                                                              \
        details->kind = direction;                                                                 \
        details->bytes = ((const type *)parameters)->ByteCount;                                    \
    }

LINEAR_COPY(host_to_device, cuMemcpyHtoD_v2_params, CCT_COPY_H2D)
LINEAR_COPY(device_to_host, cuMemcpyDtoH_v2_params, CCT_COPY_D2H)
LINEAR_COPY(device_to_device, cuMemcpyDtoD_v2_params, CCT_COPY_D2D)
LINEAR_COPY(host_to_array, cuMemcpyHtoA_v2_params, CCT_COPY_H2D)
LINEAR_COPY(array_to_host, cuMemcpyAtoH_v2_params, CCT_COPY_D2H)
LINEAR_COPY(device_to_array, cuMemcpyDtoA_v2_params, CCT_COPY_D2D)
LINEAR_COPY(array_to_device, cuMemcpyAtoD_v2_params, CCT_COPY_D2D)
LINEAR_COPY(array_to_array, cuMemcpyAtoA_v2_params, CCT_COPY_D2D)
LINEAR_COPY(peer, cuMemcpyPeer_params, CCT_COPY_P2P)

/* No CUDA call is allowed in a callback, so our own list of allocations tells the sides apart. */
static bool on_device(CUmemorytype type, CUdeviceptr address)
{
    return type == CU_MEMORYTYPE_UNIFIED ? allocation_is_on_device(address)
                                         : type != CU_MEMORYTYPE_HOST;
}

#define DIRECTION_OF(copy)                                                                         \
    copy_direction(on_device((copy)->srcMemoryType, (copy)->srcDevice),                            \
                   on_device((copy)->dstMemoryType, (copy)->dstDevice))

static void unified(const void *parameters, struct call_details *details)
{
    const cuMemcpy_params *copy = parameters;
    details->kind =
        copy_direction(allocation_is_on_device(copy->src), allocation_is_on_device(copy->dst));
    details->bytes = copy->ByteCount;
}

static void rectangle(const void *parameters, struct call_details *details)
{
    const CUDA_MEMCPY2D *copy = ((const cuMemcpy2D_v2_params *)parameters)->pCopy;
    if (!copy)
        return;
    details->kind = DIRECTION_OF(copy);
    details->bytes = copy->WidthInBytes * copy->Height;
}

static void box(const void *parameters, struct call_details *details)
{
    const CUDA_MEMCPY3D *copy = ((const cuMemcpy3D_v2_params *)parameters)->pCopy;
    if (!copy)
        return;
    details->kind = DIRECTION_OF(copy);
    details->bytes = copy->WidthInBytes * copy->Height * copy->Depth;
}

static void peer_box(const void *parameters, struct call_details *details)
{
    const CUDA_MEMCPY3D_PEER *copy = ((const cuMemcpy3DPeer_params *)parameters)->pCopy;
    details->kind = CCT_COPY_P2P;
    details->bytes = copy ? copy->WidthInBytes * copy->Height * copy->Depth : 0;
}

/* Lengths and widths count elements. */
#define FILLS(bits)                                                                                \
    static void fill_##bits(const void *parameters, struct call_details *details)                  \
    {                                                                                              \
        details->bytes = ((const cuMemsetD##bits##_v2_params *)parameters)->N * ((bits) / 8);      \
    }                                                                                              \
    static void fill_rectangle_##bits(const void *parameters, struct call_details *details)        \
    {                                                                                              \
        const cuMemsetD2D##bits##_v2_params *fill = parameters;                                    \
        details->bytes = fill->Width * fill->Height * ((bits) / 8);                                \
    }

FILLS(8)
FILLS(16)
FILLS(32)

static void prefetch(const void *parameters, struct call_details *details)
{
    details->bytes = ((const cuMemPrefetchAsync_params *)parameters)->count;
}

#define FORMS(name, asynchronous, decoder)                                                         \
    [DRIVER_ID(name)] = (decoder), [DRIVER_ID(name##_ptds)] = (decoder),                           \
    [DRIVER_ID(asynchronous)] = (decoder), [DRIVER_ID(asynchronous##_ptsz)] = (decoder)
#define BLOCKING_FORMS(name, decoder)                                                              \
    [DRIVER_ID(name)] = (decoder), [DRIVER_ID(name##_ptds)] = (decoder)

static decode_function *const decoders[MAX_CALLBACK_ID] = {
    FORMS(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, host_to_device),
    FORMS(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, device_to_host),
    FORMS(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, device_to_device),
    FORMS(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, host_to_array),
    FORMS(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, array_to_host),
    BLOCKING_FORMS(cuMemcpyDtoA_v2, device_to_array),
    BLOCKING_FORMS(cuMemcpyAtoD_v2, array_to_device),
    BLOCKING_FORMS(cuMemcpyAtoA_v2, array_to_array),
    FORMS(cuMemcpyPeer, cuMemcpyPeerAsync, peer),
    FORMS(cuMemcpy, cuMemcpyAsync, unified),
    FORMS(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, rectangle),
    BLOCKING_FORMS(cuMemcpy2DUnaligned_v2, rectangle),
    FORMS(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, box),
    FORMS(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, peer_box),
    FORMS(cuMemsetD8_v2, cuMemsetD8Async, fill_8),
    FORMS(cuMemsetD2D8_v2, cuMemsetD2D8Async, fill_rectangle_8),
    FORMS(cuMemsetD16_v2, cuMemsetD16Async, fill_16),
    FORMS(cuMemsetD2D16_v2, cuMemsetD2D16Async, fill_rectangle_16),
    FORMS(cuMemsetD32_v2, cuMemsetD32Async, fill_32),
    FORMS(cuMemsetD2D32_v2, cuMemsetD2D32Async, fill_rectangle_32),
    [DRIVER_ID(cuMemPrefetchAsync)] = prefetch,
    [DRIVER_ID(cuMemPrefetchAsync_ptsz)] = prefetch,
#if CUDA_VERSION >= 12020
    [DRIVER_ID(cuMemPrefetchAsync_v2)] = prefetch,
    [DRIVER_ID(cuMemPrefetchAsync_v2_ptsz)] = prefetch,
#endif
};

decode_function *transfer_decoder(CUpti_CallbackId id)
{
    return decoders[id];
}
