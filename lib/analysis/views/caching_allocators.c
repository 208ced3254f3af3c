/* Looks at whole paths, since the views fold these frames away. doc/memory.md has the list. */
#include "lib/analysis/views/caching_allocators.h"

#include <stdlib.h>
#include <string.h>

/* Each is a part of a function's name. */
static const char *const allocators[] = {
    /* PyTorch */
    "CachingAllocator::", "CachingHostAllocator",
    /* Its pools of cuBLAS, cuDNN and other handles, each of which has memory of its own. */
    "at::cuda::getCurrentCUDA", "at::native::getCudnnHandle",
    /* JAX and TensorFlow */
    "BFCAllocator::", "CudnnSupport::Init",
    /* CuPy */
    "MemoryPool_malloc",
    /* tinygrad */
    "LRUAllocator.alloc",
    /* PyCUDA and PyOpenCL */
    "::memory_pool<",
    /* RAPIDS */
    "pool_memory_resource", NULL};

static bool is_allocator(const char *function)
{
    const char *const *part = allocators;
    while (*part && !strstr(function, *part))
        part++;
    return *part != NULL;
}

static bool is_in_allocator(const struct run *run, cct_frame frame)
{
    const struct run_location *location = run_location_of(run, frame);
    if (location)
        return is_allocator(location->function);
    const struct resolved_frame *resolved =
        &run->known.frames.at[table_find(&run->known.frames.table, &frame)];
    /* A stripped PyTorch allocates nothing else there. */
    bool found = resolved->module && strcmp(resolved->module, "libc10_cuda.so") == 0;
    for (uint32_t i = 0; i < resolved->count; i++)
        found |= is_allocator(run->known.sources.at[resolved->first + i].function);
    return found;
}

bool *contexts_in_caching_allocators(const struct run *run)
{
    TABLE_OF(struct verdict {
        cct_frame frame;
        bool is_in;
    })
    verdicts;
    bool *is_in = TABLE_INIT(verdicts, frame) ? calloc(run->contexts.count, sizeof *is_in) : NULL;
    for (uint32_t i = 1; is_in && i < run->contexts.count; i++) {
        struct verdict verdict = {run->contexts.at[i].frame, false};
        uint32_t known = table_find(&verdicts.table, &verdict);
        verdict.is_in = known ? verdicts.at[known].is_in : is_in_allocator(run, verdict.frame);
        if (!known)
            table_add(&verdicts.table, &verdict);
        is_in[i] = verdict.is_in || is_in[run->contexts.at[i].parent];
    }
    table_free(&verdicts.table);
    return is_in;
}
