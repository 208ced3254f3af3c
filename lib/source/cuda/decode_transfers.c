/*
 * Reads the size and direction of CUDA copies, fills and prefetches. The per-thread and
 * asynchronous forms of a call begin with the same parameters as the plain one.
 */
#include "lib/source/cuda/driver_calls.h"

#include "lib/source/cuda/array_size.h"

#define HOST(pointer) ((struct copy_side){CU_MEMORYTYPE_HOST, (uintptr_t)(pointer)})
#define DEVICE(address) ((struct copy_side){CU_MEMORYTYPE_DEVICE, address})
#define UNIFIED(address) ((struct copy_side){CU_MEMORYTYPE_UNIFIED, address})
#define ARRAY(handle) ((struct copy_side){CU_MEMORYTYPE_ARRAY, (uintptr_t)(handle)})

static bool on_device(struct copy_side side, const struct row_ref *owner)
{
    return side.type == CU_MEMORYTYPE_UNIFIED ? is_device_memory(owner)
                                              : side.type != CU_MEMORYTYPE_HOST;
}

/* As in struct row_attributes. Managed memory belongs to no one device. */
static uint32_t device_of(const struct row_ref *owner)
{
    return owner && !(owner->attributes.memory & CCT_MEMORY_MANAGED) ? owner->attributes.device : 0;
}

static const struct row_ref *owner_of(struct copy_side side)
{
    return allocation_owner_of((struct allocation_key){
        side.type == CU_MEMORYTYPE_ARRAY ? SPACE_HANDLES : SPACE_POINTERS, side.address});
}

static uintptr_t pointer_of(struct copy_side side)
{
    return side.type == CU_MEMORYTYPE_ARRAY ? 0 : side.address;
}

void describe_copy(struct call_details *details, struct copy_side from, struct copy_side to)
{
    const struct row_ref *source = owner_of(from);
    const struct row_ref *target = owner_of(to);
    details->attributes.source = allocation_site(pointer_of(from), source);
    details->attributes.target = allocation_site(pointer_of(to), target);
    bool from_device = on_device(from, source);
    bool to_device = on_device(to, target);
    bool between_peers = device_of(source) && device_of(target)
                             ? device_of(source) != device_of(target)
                             : details->kind == CCT_COPY_P2P;
    details->kind = from_device && to_device && between_peers
                        ? CCT_COPY_P2P
                        : copy_direction(from_device, to_device);
    details->guessed = from.type == CU_MEMORYTYPE_UNIFIED || to.type == CU_MEMORYTYPE_UNIFIED;
    if ((!from_device && !source) || (!to_device && !target))
        details->attributes.traits |= CCT_PAGEABLE;
}

static void describe_linear(struct call_details *details, struct copy_side from,
                            struct copy_side to)
{
    describe_copy(details, from, to);
    details->ends = (struct operands){.source = pointer_of(from), .target = pointer_of(to)};
}

#define LINEAR_COPY(function, type, from, to)                                                      \
    static void function(const void *parameters, struct call_details *details)                     \
    {                                                                                              \
        const type *copy = parameters;                                                             \
        details->bytes = copy->ByteCount;                                                          \
        describe_linear(details, from, to);                                                        \
    }

LINEAR_COPY(host_to_device, cuMemcpyHtoD_v2_params, HOST(copy->srcHost), DEVICE(copy->dstDevice))
LINEAR_COPY(device_to_host, cuMemcpyDtoH_v2_params, DEVICE(copy->srcDevice), HOST(copy->dstHost))
LINEAR_COPY(device_to_device, cuMemcpyDtoD_v2_params, DEVICE(copy->srcDevice),
            DEVICE(copy->dstDevice))
LINEAR_COPY(host_to_array, cuMemcpyHtoA_v2_params, HOST(copy->srcHost), ARRAY(copy->dstArray))
LINEAR_COPY(array_to_host, cuMemcpyAtoH_v2_params, ARRAY(copy->srcArray), HOST(copy->dstHost))
LINEAR_COPY(device_to_array, cuMemcpyDtoA_v2_params, DEVICE(copy->srcDevice), ARRAY(copy->dstArray))
LINEAR_COPY(array_to_device, cuMemcpyAtoD_v2_params, ARRAY(copy->srcArray), DEVICE(copy->dstDevice))
LINEAR_COPY(array_to_array, cuMemcpyAtoA_v2_params, ARRAY(copy->srcArray), ARRAY(copy->dstArray))
LINEAR_COPY(unified, cuMemcpy_params, UNIFIED(copy->src), UNIFIED(copy->dst))

static void peer(const void *parameters, struct call_details *details)
{
    const cuMemcpyPeer_params *copy = parameters;
    details->kind = CCT_COPY_P2P;
    details->bytes = copy->ByteCount;
    describe_linear(details, DEVICE(copy->srcDevice), DEVICE(copy->dstDevice));
}

static struct copy_side side_of(CUmemorytype type, const void *host, CUdeviceptr device,
                                CUarray array)
{
    if (type == CU_MEMORYTYPE_HOST)
        return HOST(host);
    return type == CU_MEMORYTYPE_ARRAY ? ARRAY(array) : (struct copy_side){type, device};
}

#define SHAPED_COPY(function, type, direction, depth)                                              \
    static void function(const void *parameters, struct call_details *details)                     \
    {                                                                                              \
        __auto_type copy = ((const type *)parameters)->pCopy;                                      \
        if (!copy)                                                                                 \
            return;                                                                                \
        details->kind = direction;                                                                 \
        details->bytes = copy->WidthInBytes * copy->Height * (depth);                              \
        describe_copy(                                                                             \
            details, side_of(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcArray), \
            side_of(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstArray));         \
    }

SHAPED_COPY(rectangle, cuMemcpy2D_v2_params, CCT_COPY_D2D, 1)
SHAPED_COPY(box, cuMemcpy3D_v2_params, CCT_COPY_D2D, copy->Depth)
SHAPED_COPY(peer_box, cuMemcpy3DPeer_params, CCT_COPY_P2P, copy->Depth)

#if CUDA_VERSION >= 12080
static void batch(const void *parameters, struct call_details *details)
{
    const cuMemcpyBatchAsync_params *copies = parameters;
    size_t part = details->part;
    details->is_batch = true;
    details->parts = copies->dsts && copies->srcs && copies->sizes ? copies->count : 0;
    if (part >= details->parts)
        return;
    details->bytes = copies->sizes[part];
    describe_linear(details, UNIFIED(copies->srcs[part]), UNIFIED(copies->dsts[part]));
}

static struct copy_side operand_side(const CUmemcpy3DOperand *operand)
{
    return operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY ? ARRAY(operand->op.array.array)
                                                         : UNIFIED(operand->op.ptr.ptr);
}

/* With an array, the extent counts its elements. 0 if their size is not known. */
static uint64_t element_size(const CUDA_MEMCPY3D_BATCH_OP *copy)
{
    if (copy->src.type == CU_MEMCPY_OPERAND_TYPE_ARRAY)
        return array_element_size(copy->src.op.array.array);
    if (copy->dst.type == CU_MEMCPY_OPERAND_TYPE_ARRAY)
        return array_element_size(copy->dst.op.array.array);
    return 1;
}

static void box_batch(const void *parameters, struct call_details *details)
{
    const cuMemcpy3DBatchAsync_params *copies = parameters;
    details->is_batch = true;
    details->parts = copies->opList ? copies->numOps : 0;
    for (size_t i = 0; details->part == 0 && i < details->parts; i++)
        details->expands |= element_size(&copies->opList[i]) == 0;
    if (details->expands || details->part >= details->parts)
        return;
    const CUDA_MEMCPY3D_BATCH_OP *copy = &copies->opList[details->part];
    details->bytes =
        copy->extent.width * copy->extent.height * copy->extent.depth * element_size(copy);
    describe_copy(details, operand_side(&copy->src), operand_side(&copy->dst));
}
#endif

/* Lengths and widths count elements. */
#define FILLS(bits)                                                                                \
    static void fill_##bits(const void *parameters, struct call_details *details)                  \
    {                                                                                              \
        const cuMemsetD##bits##_v2_params *fill = parameters;                                      \
        details->memory.address = fill->dstDevice;                                                 \
        details->bytes = fill->N * ((bits) / 8);                                                   \
    }                                                                                              \
    static void fill_rectangle_##bits(const void *parameters, struct call_details *details)        \
    {                                                                                              \
        const cuMemsetD2D##bits##_v2_params *fill = parameters;                                    \
        details->memory.address = fill->dstDevice;                                                 \
        details->bytes = fill->Width * fill->Height * ((bits) / 8);                                \
    }

FILLS(8)
FILLS(16)
FILLS(32)

static void prefetch(const void *parameters, struct call_details *details)
{
    details->bytes = ((const cuMemPrefetchAsync_params *)parameters)->count;
}

#if CUDA_VERSION >= 13000
static void prefetch_batch(const void *parameters, struct call_details *details)
{
    const cuMemPrefetchBatchAsync_params *batch = parameters;
    details->is_batch = true;
    details->parts = batch->sizes ? batch->count : 0;
    if (details->part < details->parts)
        details->bytes = batch->sizes[details->part];
}
#endif

/* These paste the names themselves: passed on, cuda.h would rename them to their newest form. */
#define STREAM_FORMS(name, decoder)                                                                \
    [CUPTI_DRIVER_TRACE_CBID_##name] = (decoder), [DRIVER_ID(name##_ptsz)] = (decoder)
#define FORMS(name, asynchronous, decoder)                                                         \
    [CUPTI_DRIVER_TRACE_CBID_##name] = (decoder), [DRIVER_ID(name##_ptds)] = (decoder),            \
    [CUPTI_DRIVER_TRACE_CBID_##asynchronous] = (decoder),                                          \
    [DRIVER_ID(asynchronous##_ptsz)] = (decoder)
#define BLOCKING_FORMS(name, decoder)                                                              \
    [CUPTI_DRIVER_TRACE_CBID_##name] = (decoder), [DRIVER_ID(name##_ptds)] = (decoder)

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
    STREAM_FORMS(cuMemPrefetchAsync, prefetch),
#if CUDA_VERSION >= 12020
    STREAM_FORMS(cuMemPrefetchAsync_v2, prefetch),
#endif
#if CUDA_VERSION >= 12080
    STREAM_FORMS(cuMemcpyBatchAsync, batch),
    STREAM_FORMS(cuMemcpy3DBatchAsync, box_batch),
#endif
#if CUDA_VERSION >= 13000
    STREAM_FORMS(cuMemcpyBatchAsync_v2, batch),
    STREAM_FORMS(cuMemcpy3DBatchAsync_v2, box_batch),
    STREAM_FORMS(cuMemPrefetchBatchAsync, prefetch_batch),
    STREAM_FORMS(cuMemDiscardAndPrefetchBatchAsync, prefetch_batch),
#endif
};

decode_function *transfer_decoder(uint32_t id)
{
    return decoders[id];
}
