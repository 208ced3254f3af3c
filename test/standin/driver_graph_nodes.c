/* The stand-in driver's calls that add nodes to a graph, or change them. */
#include "test/standin/driver.h"

/* CUPTI 12.4 has this call's id, but no type for its parameters. */
struct kernel_node_parameters {
    CUgraphNode *node;
    CUgraph graph;
    const CUgraphNode *dependencies;
    size_t dependency_count;
    const CUDA_KERNEL_NODE_PARAMS *kernel;
};
#define cuGraphAddKernelNode_v2_params struct kernel_node_parameters

static struct work kernel_of(const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    struct launch_shape shape = {{kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
                                 {kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ},
                                 kernel->sharedMemBytes};
    return kernel_work(kernel->func, shape);
}

CUresult cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    TRACE(cuGraphAddKernelNode, phGraphNode, hGraph, dependencies, numDependencies, nodeParams);
    *phGraphNode = graph_add(hGraph, CU_GRAPH_NODE_TYPE_KERNEL, kernel_of(nodeParams));
    return SUCCEED();
}

static struct work fill_of(const CUDA_MEMSET_NODE_PARAMS *fill)
{
    return fill_work(fill->dst, fill->elementSize, fill->width, fill->height);
}

static struct work copy_of(const CUDA_MEMCPY3D *copy)
{
    bool from_host = copy->srcMemoryType == CU_MEMORYTYPE_HOST;
    bool to_host = copy->dstMemoryType == CU_MEMORYTYPE_HOST;
    return copy_work(to_host ? (uintptr_t)copy->dstHost : copy->dstDevice,
                     from_host ? (uintptr_t)copy->srcHost : copy->srcDevice,
                     copy->WidthInBytes * copy->Height * copy->Depth);
}

CUresult cuGraphAddMemsetNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_MEMSET_NODE_PARAMS *memsetParams, CUcontext ctx)
{
    TRACE(cuGraphAddMemsetNode, phGraphNode, hGraph, dependencies, numDependencies, memsetParams,
          ctx);
    *phGraphNode = graph_add(hGraph, CU_GRAPH_NODE_TYPE_MEMSET, fill_of(memsetParams));
    return SUCCEED();
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_MEMCPY3D *copyParams, CUcontext ctx)
{
    TRACE(cuGraphAddMemcpyNode, phGraphNode, hGraph, dependencies, numDependencies, copyParams,
          ctx);
    *phGraphNode = graph_add(hGraph, CU_GRAPH_NODE_TYPE_MEMCPY, copy_of(copyParams));
    return SUCCEED();
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode hNode, const CUDA_MEMCPY3D *nodeParams)
{
    TRACE(cuGraphMemcpyNodeSetParams, hNode, nodeParams);
    hNode->work = copy_of(nodeParams);
    if (hNode[1].is_tail)
        hNode[1].work = hNode->work;
    return SUCCEED();
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMCPY3D *copyParams, CUcontext ctx)
{
    TRACE(cuGraphExecMemcpyNodeSetParams, hGraphExec, hNode, copyParams, ctx);
    graph_change(hGraphExec, (uint32_t)hNode->id, copy_of(copyParams));
    return SUCCEED();
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMSET_NODE_PARAMS *memsetParams, CUcontext ctx)
{
    TRACE(cuGraphExecMemsetNodeSetParams, hGraphExec, hNode, memsetParams, ctx);
    graph_change(hGraphExec, (uint32_t)hNode->id, fill_of(memsetParams));
    return SUCCEED();
}

#if CUDA_VERSION >= 13000
/* Kernels, copies and fills only. */
static struct work work_of(const CUgraphNodeParams *node)
{
    const CUDA_MEMSET_NODE_PARAMS_v2 *fill = &node->memset;
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL)
        return kernel_of((const CUDA_KERNEL_NODE_PARAMS *)&node->kernel);
    return node->type == CU_GRAPH_NODE_TYPE_MEMCPY
               ? copy_of(&node->memcpy.copyParams)
               : fill_work(fill->dst, fill->elementSize, fill->width, fill->height);
}

CUresult cuGraphAddNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                        const CUgraphEdgeData *dependencyData, size_t numDependencies,
                        CUgraphNodeParams *nodeParams)
{
    TRACE(cuGraphAddNode, phGraphNode, hGraph, dependencies, dependencyData, numDependencies,
          nodeParams);
    *phGraphNode = graph_add(hGraph, nodeParams->type, work_of(nodeParams));
    return SUCCEED();
}

CUresult cuGraphExecNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                  CUgraphNodeParams *nodeParams)
{
    TRACE(cuGraphExecNodeSetParams, hGraphExec, hNode, nodeParams);
    graph_change(hGraphExec, (uint32_t)hNode->id, work_of(nodeParams));
    return SUCCEED();
}
#endif
