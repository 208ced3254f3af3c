/* Lays out the data of the Sanitizer API's callbacks. */
#include "test/standin/driver.h"

#include <string.h>

void announce_resource(uint32_t id, const void *data)
{
    announce(SANITIZER_CB_DOMAIN_RESOURCE, id, data);
}

void announce_unstable(uint32_t domain, uint32_t id, CUcontext context)
{
    uintptr_t data[8];
    memset(data, 0x5A, sizeof data);
    data[0] = (uintptr_t)context;
    announce(domain, id, data);
}

static Sanitizer_ResourceMemoryData memory_data(struct block block, uint32_t flags)
{
    if (block.kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED)
        flags |= SANITIZER_MEMORY_FLAG_MANAGED;
    if (block.kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED)
        flags |= SANITIZER_MEMORY_FLAG_HOST_PINNED | SANITIZER_MEMORY_FLAG_HOST_MAPPED;
    return (Sanitizer_ResourceMemoryData){.address = block.address,
                                          .size = block.size,
                                          .context = context_on(block.device),
                                          .device = (CUdevice)block.device,
                                          .flags = flags,
                                          .permissions = SANITIZER_MEMORY_PERMISSION_ALL,
                                          .visibility = SANITIZER_MEMORY_VISIBILITY_GLOBAL};
}

void announce_memory(uint32_t id, struct block block, uint32_t flags)
{
    Sanitizer_ResourceMemoryData data = memory_data(block, flags);
    announce_resource(id, &data);
}

static Sanitizer_LaunchData launch_data(const struct work *work)
{
    const struct launch_shape *shape = &work->shape;
    return (Sanitizer_LaunchData){.context = context_on(work->device),
                                  .module = (CUmodule)(uintptr_t)work->function.module,
                                  .function = work->handle,
                                  .functionName = work->function.name,
                                  .gridDim_x = shape->grid[0],
                                  .gridDim_y = shape->grid[1],
                                  .gridDim_z = shape->grid[2],
                                  .blockDim_x = shape->block[0],
                                  .blockDim_y = shape->block[1],
                                  .blockDim_z = shape->block[2],
                                  .device = (CUdevice)work->device};
}

static Sanitizer_MemcpyData copy_data(const struct work *work)
{
    static const Sanitizer_MemcpyDirection directions[] = {
        [CUPTI_ACTIVITY_MEMCPY_KIND_HTOD] = SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE,
        [CUPTI_ACTIVITY_MEMCPY_KIND_DTOH] = SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST,
        [CUPTI_ACTIVITY_MEMCPY_KIND_DTOD] = SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE,
        [CUPTI_ACTIVITY_MEMCPY_KIND_HTOH] = SANITIZER_MEMCPY_DIRECTION_HOST_TO_HOST,
        [CUPTI_ACTIVITY_MEMCPY_KIND_PTOP] = SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE};
    return (Sanitizer_MemcpyData){.srcContext = context_on(work->source_device),
                                  .dstContext = context_on(work->target_device),
                                  .srcAddress = work->source,
                                  .dstAddress = work->target,
                                  .size = work->bytes,
                                  .direction = directions[work->direction],
                                  .apiContext = context_on(work->device)};
}

static Sanitizer_MemsetData fill_data(const struct work *work)
{
    return (Sanitizer_MemsetData){.context = context_on(work->device),
                                  .address = work->target,
                                  .width = work->bytes / work->rows / work->element_size,
                                  .height = work->rows,
                                  .elementSize = work->element_size};
}

void announce_work(const struct work *work)
{
    unsigned pieces = standin_option("in_pieces") ? 2 : 1;
    if (work->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        Sanitizer_LaunchData data = launch_data(work);
        for (unsigned i = 0; i < pieces * SANITIZER_CBID_LAUNCH_END; i++)
            announce(SANITIZER_CB_DOMAIN_LAUNCH, 1 + i % SANITIZER_CBID_LAUNCH_END, &data);
    } else if (work->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        Sanitizer_MemsetData data = fill_data(work);
        announce(SANITIZER_CB_DOMAIN_MEMSET, SANITIZER_CBID_MEMSET_STARTING, &data);
    } else {
        Sanitizer_MemcpyData data = copy_data(work);
        for (unsigned i = 0; i < pieces; i++) {
            data.size = (work->bytes + i) / pieces;
            announce(SANITIZER_CB_DOMAIN_MEMCPY, SANITIZER_CBID_MEMCPY_STARTING, &data);
        }
    }
}

void announce_node(const struct CUgraphNode_st *node, bool upload)
{
    const struct work *work = &node->work;
    Sanitizer_GraphNodeLaunchData data = {.nodeType = node->type, .isGraphUpload = upload};
    bool has_own_callback = node->type == CU_GRAPH_NODE_TYPE_MEMCPY && !is_within_device(work);
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL)
        data.launchData = launch_data(work);
    else if (node->type == CU_GRAPH_NODE_TYPE_MEMCPY && !has_own_callback)
        data.memcpyData = copy_data(work);
    else if (node->type == CU_GRAPH_NODE_TYPE_MEMSET)
        data.memsetData = fill_data(work);
    else if (node->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        data.memAllocData = memory_data(block_at(work->target), 0);
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN, &data);
    if (has_own_callback ? !upload : work->kind && standin_option("nodes_twice"))
        announce_work(work);
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_END, &data);
}
