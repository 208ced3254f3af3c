/* Works out an array's size from its format and extents. */
#include "lib/source/cuda/array_size.h"

#include "cct/base/map.h"
#include "lib/runtime/memory/allocations.h"
#include "lib/runtime/os/fork_gate.h"

static const struct {
    CUarray_format first;
    CUarray_format last;
    uint8_t bits;
    bool for_each_channel;
} formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT8, 8, true},
    {CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT16, 16, true},
    {CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_UNSIGNED_INT32, 32, true},
    {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8, 8, true},
    {CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16, 16, true},
    {CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, 32, true},
    {CU_AD_FORMAT_HALF, CU_AD_FORMAT_HALF, 16, true},
    {CU_AD_FORMAT_FLOAT, CU_AD_FORMAT_FLOAT, 32, true},
    {CU_AD_FORMAT_UNORM_INT8X1, CU_AD_FORMAT_UNORM_INT8X4, 8, true},
    {CU_AD_FORMAT_UNORM_INT16X1, CU_AD_FORMAT_UNORM_INT16X4, 16, true},
    {CU_AD_FORMAT_SNORM_INT8X1, CU_AD_FORMAT_SNORM_INT8X4, 8, true},
    {CU_AD_FORMAT_SNORM_INT16X1, CU_AD_FORMAT_SNORM_INT16X4, 16, true},
    {CU_AD_FORMAT_BC1_UNORM, CU_AD_FORMAT_BC1_UNORM_SRGB, 4, false},
    {CU_AD_FORMAT_BC2_UNORM, CU_AD_FORMAT_BC3_UNORM_SRGB, 8, false},
    {CU_AD_FORMAT_BC4_UNORM, CU_AD_FORMAT_BC4_SNORM, 4, false},
    {CU_AD_FORMAT_BC5_UNORM, CU_AD_FORMAT_BC7_UNORM_SRGB, 8, false},
    {CU_AD_FORMAT_NV12, CU_AD_FORMAT_NV12, 12, false},
};

static struct cct_lock lock;
/* A reused handle replaces its entry. */
static struct cct_map element_sizes;

static uint64_t element_bits(const CUDA_ARRAY3D_DESCRIPTOR *array, bool or_packed)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (array->Format >= formats[i].first && array->Format <= formats[i].last &&
            (or_packed || formats[i].for_each_channel))
            return (uint64_t)formats[i].bits *
                   (formats[i].for_each_channel ? array->NumChannels : 1);
    }
    return 0;
}

static uint64_t extent(size_t size, unsigned level)
{
    return level < 64 && size >> level ? size >> level : 1;
}

uint64_t array_size(const CUDA_ARRAY3D_DESCRIPTOR *array, unsigned levels)
{
    /* Such an array gets its memory from cuMemCreate. */
    if (array->Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING))
        return 0;
    bool depth_is_layers = array->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
    uint64_t elements = 0;
    for (unsigned level = 0; level == 0 || level < levels; level++) {
        uint64_t face = extent(array->Width, level) * extent(array->Height, level);
        uint64_t depth = extent(array->Depth, depth_is_layers ? 0 : level);
        elements += face * depth;
        /* The driver stops at one element, however many levels were asked for. */
        if (face == 1 && (depth == 1 || depth_is_layers))
            break;
    }
    return elements * element_bits(array, true) / 8;
}

void array_learn(CUarray handle, const CUDA_ARRAY3D_DESCRIPTOR *array)
{
    gated_lock(&lock);
    cct_map_put(&element_sizes, (uintptr_t)handle, 0,
                (struct cct_map_value){.id = 1, .word = element_bits(array, false) / 8});
    gated_unlock(&lock);
}

uint64_t array_element_size(CUarray handle)
{
    /* A mipmap's level may have the handle of an array that is gone. */
    if (!allocation_owner_of((struct allocation_key){SPACE_HANDLES, (uintptr_t)handle}))
        return 0;
    gated_lock(&lock);
    const struct cct_map_value *known = cct_map_find(&element_sizes, (uintptr_t)handle, 0);
    uint64_t size = known ? known->word : 0;
    gated_unlock(&lock);
    return size;
}
