/* A bounded set of the addresses and sizes of fill nodes. */
#include "lib/source/sanitizer/fills.h"

#include "lib/runtime/os/fork_gate.h"

enum {
    MAX_REMEMBERED_FILLS = 1 << 16
};

static struct cct_lock lock;
static struct cct_map nodes;

static void remember(uint64_t address, uint64_t bytes)
{
    gated_lock(&lock);
    if (nodes.count < MAX_REMEMBERED_FILLS)
        cct_map_put(&nodes, address, bytes, (struct cct_map_value){.id = 1});
    gated_unlock(&lock);
}

void fills_note_capture(const struct open_call *open)
{
    if (open->captured && open->call->kind == CCT_MEMSET)
        remember(open->details.memory.address, open->details.bytes);
}

void fills_note_call(uint32_t id, const void *parameters)
{
    const CUDA_MEMSET_NODE_PARAMS *fill = NULL;
    if (id == DRIVER_ID(cuGraphAddMemsetNode))
        fill = ((const cuGraphAddMemsetNode_params *)parameters)->memsetParams;
    else if (id == DRIVER_ID(cuGraphMemsetNodeSetParams))
        fill = ((const cuGraphMemsetNodeSetParams_params *)parameters)->nodeParams;
    else if (id == DRIVER_ID(cuGraphExecMemsetNodeSetParams))
        fill = ((const cuGraphExecMemsetNodeSetParams_params *)parameters)->memsetParams;
    if (fill)
        remember(fill->dst, fill->width * fill->height * fill->elementSize);
}

uint64_t fills_size(const Sanitizer_MemsetData *fill)
{
    uint64_t size = fill->width * (fill->height ? fill->height : 1);
    if (fill->elementSize <= 1)
        return size;
    gated_lock(&lock);
    if (cct_map_find(&nodes, fill->address, size * fill->elementSize) &&
        !cct_map_find(&nodes, fill->address, size))
        size *= fill->elementSize;
    gated_unlock(&lock);
    return size;
}
