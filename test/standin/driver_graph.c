/* The stand-in driver's graphs. An instance is a clone, with nodes of its own under new ids. */
#include "test/standin/driver.h"

#include <stdlib.h>

enum {
    MAX_GRAPH_NODES = 64
};

struct CUgraph_st {
    uint64_t id;
    bool capturing;
    unsigned count;
    struct CUgraphNode_st nodes[MAX_GRAPH_NODES];
};

static CUgraph new_graph(void)
{
    static _Atomic uint32_t graphs;
    CUgraph graph = calloc(1, sizeof *graph);
    if (!graph)
        abort();
    graph->id = ++graphs;
    return graph;
}

CUgraph graph_begin_capture(void)
{
    CUgraph graph = new_graph();
    graph->capturing = true;
    return graph;
}

void graph_end_capture(CUgraph graph)
{
    graph->capturing = false;
}

CUgraph stream_capture(CUstream stream)
{
    return stream && stream->capture && stream->capture->capturing ? stream->capture : NULL;
}

static CUgraphNode append(CUgraph graph, CUgraphNodeType type, struct work work)
{
    if (graph->count == MAX_GRAPH_NODES)
        abort();
    CUgraphNode node = &graph->nodes[graph->count];
    *node = (struct CUgraphNode_st){graph->id << 32U | graph->count++, type, work};
    return node;
}

static void trace_node(CUpti_CallbackId id, CUgraphNode node, CUgraphNode original)
{
    CUpti_GraphData data = {.node = node, .originalNode = original, .nodeType = node->type};
    trace_resource(id, standin_current(), &data);
}

CUgraphNode graph_add(CUgraph graph, CUgraphNodeType type, struct work work)
{
    CUgraphNode node = append(graph, type, work);
    trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, node, NULL);
    return node;
}

static CUgraph clone_into(CUgraph graph, CUgraph original)
{
    bool clone_first = standin_option("clone_first");
    for (unsigned i = 0; i < original->count; i++) {
        CUgraphNode source = &original->nodes[i];
        CUgraphNode clone = append(graph, source->type, source->work);
        if (!clone_first)
            trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, clone, NULL);
        trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, clone, source);
        if (clone_first)
            trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, clone, NULL);
    }
    return graph;
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned flags)
{
    TRACE(cuGraphCreate, phGraph, flags);
    *phGraph = new_graph();
    return SUCCEED();
}

CUresult cuGraphClone(CUgraph *phGraphClone, CUgraph originalGraph)
{
    TRACE(cuGraphClone, phGraphClone, originalGraph);
    *phGraphClone = clone_into(new_graph(), originalGraph);
    return SUCCEED();
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    TRACE(cuGraphInstantiate, phGraphExec, hGraph, flags);
    Sanitizer_GraphExecData data = {.graph = hGraph};
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATING, &data);
    *phGraphExec = (CUgraphExec)clone_into(new_graph(), hGraph);
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATED, &data);
    return SUCCEED();
}

static void destroy(CUgraph graph)
{
    for (unsigned i = 0; i < graph->count; i++)
        trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, &graph->nodes[i], NULL);
    free(graph);
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    TRACE(cuGraphDestroy, hGraph);
    destroy(hGraph);
    return SUCCEED();
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    TRACE(cuGraphExecDestroy, hGraphExec);
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING,
             &(Sanitizer_GraphExecData){.graphExec = hGraphExec});
    destroy((CUgraph)hGraphExec);
    return SUCCEED();
}

/* CUPTI 12.4 has this call's id, but no type for its parameters. */
struct kernel_node_parameters {
    CUgraphNode *node;
    CUgraph graph;
    const CUgraphNode *dependencies;
    size_t dependency_count;
    const CUDA_KERNEL_NODE_PARAMS *kernel;
};
#define cuGraphAddKernelNode_v2_params struct kernel_node_parameters

CUresult cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    TRACE(cuGraphAddKernelNode, phGraphNode, hGraph, dependencies, numDependencies, nodeParams);
    struct launch_shape shape = {
        {nodeParams->gridDimX, nodeParams->gridDimY, nodeParams->gridDimZ},
        {nodeParams->blockDimX, nodeParams->blockDimY, nodeParams->blockDimZ},
        nodeParams->sharedMemBytes};
    *phGraphNode =
        graph_add(hGraph, CU_GRAPH_NODE_TYPE_KERNEL, kernel_work(nodeParams->func, shape));
    return SUCCEED();
}

CUresult cuGraphAddMemsetNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_MEMSET_NODE_PARAMS *memsetParams, CUcontext ctx)
{
    TRACE(cuGraphAddMemsetNode, phGraphNode, hGraph, dependencies, numDependencies, memsetParams,
          ctx);
    *phGraphNode = graph_add(hGraph, CU_GRAPH_NODE_TYPE_MEMSET,
                             fill_work(memsetParams->dst, memsetParams->elementSize,
                                       memsetParams->width, memsetParams->height));
    return SUCCEED();
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                  const CUgraphNode *dependencies, size_t numDependencies,
                                  CUgraph childGraph)
{
    TRACE(cuGraphAddChildGraphNode, phGraphNode, hGraph, dependencies, numDependencies, childGraph);
    *phGraphNode = graph_add(hGraph, CU_GRAPH_NODE_TYPE_GRAPH, (struct work){0});
    clone_into(hGraph, childGraph);
    return SUCCEED();
}

void graph_run(CUgraphExec instance, const struct traced_call *call, bool upload)
{
    const struct CUgraph_st *graph = (CUgraph)instance;
    Sanitizer_GraphLaunchData data = {.graphExec = instance, .isGraphUpload = upload};
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN, &data);
    for (unsigned i = 0; i < graph->count; i++) {
        struct work work = graph->nodes[i].work;
        work.id = call->data.correlationId;
        work.node = graph->nodes[i].id + (standin_option("stray_nodes") ? MAX_GRAPH_NODES : 0);
        announce_node(&graph->nodes[i], upload);
        if (work.kind && !upload)
            trace_record(&work);
    }
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_LAUNCH_END, &data);
}
