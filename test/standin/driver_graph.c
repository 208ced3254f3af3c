/* The stand-in driver's graphs. An instance is a clone, with nodes of its own under new ids. */
#include "test/standin/driver.h"

#include <stdlib.h>

enum {
    MAX_GRAPH_NODES = 1024,
    /* The real bound lies between 1,000 and 5,000. */
    LARGEST_CHANGED_FILL_WITH_NODE = 4096,
};

/* The headers have it from CUDA 12.3. */
#define CONDITIONAL_NODE ((CUgraphNodeType)13)

/* The values of the option split_copies. */
enum split {
    SAME_NODE = 1,
    SECOND_CLONE,
    ADDED_NODE,
    SECOND_NODE,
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

uint32_t standin_graph_id(CUgraph graph)
{
    return (uint32_t)graph->id;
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
    *node = (struct CUgraphNode_st){
        .id = graph->id << 32U | graph->count++, .type = type, .work = work};
    return node;
}

static void trace_node(CUpti_CallbackId id, CUgraphNode node, CUgraphNode original)
{
    CUpti_GraphData data = {.node = node, .originalNode = original, .nodeType = node->type};
    trace_resource(id, standin_current(), &data);
}

static bool splits(const struct work *work, enum split how)
{
    return is_within_device(work) && standin_option("split_copies") == how;
}

CUgraphNode graph_add(CUgraph graph, CUgraphNodeType type, struct work work)
{
    CUgraphNode node = append(graph, type, work);
    trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, node, NULL);
    if (splits(&work, SECOND_NODE)) {
        CUgraphNode tail = append(graph, type, work);
        tail->is_tail = true;
        trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, tail, NULL);
    }
    return node;
}

static void announce_clone(CUgraphNode clone, CUgraphNode source)
{
    bool clone_first = standin_option("clone_first");
    if (!clone_first)
        trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, clone, NULL);
    trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, clone, source);
    if (clone_first)
        trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, clone, NULL);
}

static CUgraphNode append_like(CUgraph graph, const struct CUgraphNode_st *source, bool is_tail)
{
    CUgraphNode node = append(graph, source->type, source->work);
    node->is_tail = is_tail;
    node->original = source->original;
    return node;
}

/* A child is cloned before its node is announced. */
static CUgraph clone_graph(CUgraph original, bool instantiates)
{
    CUgraph graph = new_graph();
    for (CUgraphNode source = original->nodes; source < original->nodes + original->count;
         source++) {
        CUgraphNode clone = append_like(graph, source, source->is_tail);
        clone->child = source->child ? clone_graph(source->child, instantiates) : NULL;
        announce_clone(clone, source);
        if (instantiates && splits(&source->work, SECOND_CLONE))
            announce_clone(append_like(graph, source, true), source);
    }
    return graph;
}

/* A graph's own nodes, and then those of its children. Their places pair the nodes of two graphs.
 */
static unsigned list_nodes(CUgraph graph, CUgraphNode list[MAX_GRAPH_NODES])
{
    unsigned count = 0;
    for (unsigned next = 0; graph;) {
        for (unsigned i = 0; i < graph->count && count < MAX_GRAPH_NODES; i++)
            list[count++] = &graph->nodes[i];
        for (graph = NULL; !graph && next < count; next++)
            graph = list[next]->child;
    }
    return count;
}

/* As the real driver does, this moves the children's nodes into the instance without a word. */
static CUgraphExec instantiate(CUgraph original)
{
    CUgraphNode list[MAX_GRAPH_NODES];
    for (unsigned i = list_nodes(original, list); i-- > 0;)
        list[i]->original = i - list[i]->is_tail;
    if (standin_option("looped"))
        trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
                   &(struct CUgraphNode_st){.type = CONDITIONAL_NODE}, NULL);
    CUgraph graph = clone_graph(original, true);
    unsigned count = list_nodes(graph, list);
    for (unsigned own = graph->count, i = own; i < count; i++) {
        CUgraphNode moved = list[standin_option("reversed_children") ? own + count - 1 - i : i];
        append_like(graph, moved, moved->is_tail);
    }
    for (unsigned i = 0; i < count; i++) {
        if (splits(&graph->nodes[i].work, ADDED_NODE))
            trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
                       append_like(graph, &graph->nodes[i], true), NULL);
    }
    return (CUgraphExec)graph;
}

void graph_change(CUgraphExec instance, unsigned original, struct work work)
{
    CUgraph graph = (CUgraph)instance;
    for (CUgraphNode node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (node->original != original)
            continue;
        node->first_bytes = node->first_bytes ? node->first_bytes : node->work.bytes;
        node->work = work;
    }
}

/* CUPTI 12.4 has this call's id, but no type for its parameters. */
struct update_parameters {
    CUgraphExec instance;
    CUgraph graph;
    CUgraphExecUpdateResultInfo *result;
};
#define cuGraphExecUpdate_v2_params struct update_parameters

CUresult cuGraphExecUpdate(CUgraphExec hGraphExec, CUgraph hGraph,
                           CUgraphExecUpdateResultInfo *resultInfo)
{
    TRACE(cuGraphExecUpdate, hGraphExec, hGraph, resultInfo);
    CUgraphNode list[MAX_GRAPH_NODES];
    for (unsigned i = list_nodes(hGraph, list); i-- > 0;)
        graph_change(hGraphExec, i, list[i]->work);
    *resultInfo = (CUgraphExecUpdateResultInfo){.result = CU_GRAPH_EXEC_UPDATE_SUCCESS};
    return SUCCEED();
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
    *phGraphClone = clone_graph(originalGraph, false);
    return SUCCEED();
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    TRACE(cuGraphInstantiate, phGraphExec, hGraph, flags);
    Sanitizer_GraphExecData data = {.graph = hGraph};
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATING, &data);
    *phGraphExec = instantiate(hGraph);
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATED, &data);
    return SUCCEED();
}

static void destroy(CUgraph graph)
{
    for (unsigned i = 0; i < graph->count; i++) {
        trace_node(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, &graph->nodes[i], NULL);
        if (graph->nodes[i].child)
            destroy(graph->nodes[i].child);
    }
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

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                  const CUgraphNode *dependencies, size_t numDependencies,
                                  CUgraph childGraph)
{
    TRACE(cuGraphAddChildGraphNode, phGraphNode, hGraph, dependencies, numDependencies, childGraph);
    CUgraph child = clone_graph(childGraph, false);
    *phGraphNode = graph_add(hGraph, CU_GRAPH_NODE_TYPE_GRAPH, (struct work){0});
    (*phGraphNode)->child = child;
    return SUCCEED();
}

/* The names are those of the real driver's kernels, and so are the faults after a change. */
static void run(CUstream stream, struct work work, uint64_t first_bytes, bool is_tail)
{
    bool fills = work.kind == CUPTI_ACTIVITY_KIND_MEMSET;
    const char *copier = is_tail ? "memcpy32_post" : "memcpy128";
    if (standin_option("transfer_kernels") && (fills || is_within_device(&work))) {
        work.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
        work.function.name = fills ? "memset32" : copier;
    } else if (first_bytes && fills) {
        work.node = work.bytes > LARGEST_CHANGED_FILL_WITH_NODE ? 0 : work.node;
    } else if (first_bytes && !standin_option("fresh_sizes")) {
        work.bytes = first_bytes;
    }
    stream_run(stream, work);
}

/* Only for a graph whose first node is its only child. */
CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                            CUgraph childGraph)
{
    TRACE(cuGraphExecChildGraphNodeSetParams, hGraphExec, hNode, childGraph);
    for (unsigned i = 0; i < childGraph->count; i++)
        graph_change(hGraphExec, i + 1, childGraph->nodes[i].work);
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
        if (!graph->nodes[i].is_tail)
            announce_node(&graph->nodes[i], upload);
        uint64_t first_bytes = graph->nodes[i].first_bytes;
        if (work.kind && !upload)
            run(call->stream, work, first_bytes, graph->nodes[i].is_tail);
        for (uint64_t turn = 1; work.kind && !upload && turn < standin_option("looped"); turn++)
            run(call->stream, work, first_bytes, graph->nodes[i].is_tail);
        if (!upload && splits(&work, SAME_NODE))
            run(call->stream, work, first_bytes, true);
    }
    announce(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_LAUNCH_END, &data);
}
