/* CUPTI says that a node was made, and the call around that says what the node is. */
#include "lib/source/cupti/graph_calls.h"

#include "cct/base/hash.h"
#include "lib/runtime/process/process.h"
#include "lib/source/cuda/calls.h"
#include "lib/source/cupti/changed_instances.h"
#include "lib/source/cupti/graph_nodes.h"

/* The headers have it from CUDA 12.3. */
#define CONDITIONAL_NODE ((CUgraphNodeType)13)

static const struct node_work unknown_work = {.kind = CCT_GRAPH_NODE};

/* What the thread's call to add a node asks for, between its entry and its exit. */
static _Thread_local struct node_work added __attribute__((tls_model("initial-exec")));
static _Thread_local bool is_adding __attribute__((tls_model("initial-exec")));

static struct node_work work_of(const struct call_details *details)
{
    const struct row_attributes *attributes = &details->attributes;
    return (struct node_work){details->kind,      attributes->traits & CCT_PAGEABLE,
                              attributes->source, attributes->target,
                              details->bytes,     NULL};
}

static struct node_work copy_work(const CUDA_MEMCPY3D *copy)
{
    struct call_details details = {.kind = CCT_GRAPH_NODE};
    transfer_decoder(DRIVER_ID(cuMemcpy3D_v2))(&(cuMemcpy3D_v2_params){copy}, &details);
    return work_of(&details);
}

/* The second version of these parameters only adds a field. */
static struct node_work fill_work(const CUDA_MEMSET_NODE_PARAMS *fill)
{
    return fill ? (struct node_work){.kind = CCT_MEMSET,
                                     .bytes = fill->width * fill->height * fill->elementSize}
                : unknown_work;
}

#if CUDA_VERSION >= 12030
/* CUPTI 12.4 has the ids of the calls for any type of node, but no types for their parameters. */
struct any_node_added {
    CUgraphNode *node;
    CUgraph graph;
    const CUgraphNode *dependencies;
    size_t dependency_count;
    const CUgraphNodeParams *parameters;
};

struct any_node_added_v2 {
    CUgraphNode *node;
    CUgraph graph;
    const CUgraphNode *dependencies;
    const CUgraphEdgeData *edges;
    size_t dependency_count;
    const CUgraphNodeParams *parameters;
};

static struct node_work any_work(const CUgraphNodeParams *node)
{
    if (node && node->type == CU_GRAPH_NODE_TYPE_KERNEL)
        return (struct node_work){.kind = CCT_KERNEL};
    if (node && node->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        return copy_work(&node->memcpy.copyParams);
    if (node && node->type == CU_GRAPH_NODE_TYPE_MEMSET)
        return fill_work((const CUDA_MEMSET_NODE_PARAMS *)&node->memset);
    return unknown_work;
}
#endif

/* The parameters of each call that changes a node, in a graph and in an instance. */
struct node_change {
    CUgraphNode node;
    const void *parameters;
};

struct instance_change {
    CUgraphExec instance;
    struct node_change change;
};

struct instance_update {
    CUgraphExec instance;
    CUgraph graph;
};

enum graph_action {
    ADDS_NODE = 1,
    CHANGES_NODE,
    CHANGES_INSTANCE,
    INSTANTIATES,
    UPDATES_INSTANCE,
    REPLACES_CHILD,
    LAUNCHES,
};

enum node_form {
    COPY_NODE = 1,
    FILL_NODE,
    ANY_NODE,
};

#define ADDS(form, type, field)                                                                    \
    {                                                                                              \
        ADDS_NODE, form, offsetof(type, field)                                                     \
    }
#define CHANGES(form)                                                                              \
    {                                                                                              \
        CHANGES_NODE, form, offsetof(struct node_change, parameters)                               \
    }
#define CHANGES_IN_INSTANCE(form)                                                                  \
    {                                                                                              \
        CHANGES_INSTANCE, form, offsetof(struct instance_change, change.parameters)                \
    }

static const struct graph_call {
    uint8_t action;
    uint8_t form;
    /* Where among the call's parameters the pointer to the node's is. */
    uint8_t offset;
} calls[MAX_CALLBACK_ID] = {
    [DRIVER_ID(cuGraphAddMemcpyNode)] = ADDS(COPY_NODE, cuGraphAddMemcpyNode_params, copyParams),
    [DRIVER_ID(cuGraphAddMemsetNode)] = ADDS(FILL_NODE, cuGraphAddMemsetNode_params, memsetParams),
    [DRIVER_ID(cuGraphMemcpyNodeSetParams)] = CHANGES(COPY_NODE),
    [DRIVER_ID(cuGraphMemsetNodeSetParams)] = CHANGES(FILL_NODE),
    [DRIVER_ID(cuGraphExecMemcpyNodeSetParams)] = CHANGES_IN_INSTANCE(COPY_NODE),
    [DRIVER_ID(cuGraphExecMemsetNodeSetParams)] = CHANGES_IN_INSTANCE(FILL_NODE),
#if CUDA_VERSION >= 12030
    [DRIVER_ID(cuGraphAddNode)] = ADDS(ANY_NODE, struct any_node_added, parameters),
    [DRIVER_ID(cuGraphAddNode_v2)] = ADDS(ANY_NODE, struct any_node_added_v2, parameters),
    [DRIVER_ID(cuGraphNodeSetParams)] = CHANGES(ANY_NODE),
    [DRIVER_ID(cuGraphExecNodeSetParams)] = CHANGES_IN_INSTANCE(ANY_NODE),
#endif
    [DRIVER_ID(cuGraphExecChildGraphNodeSetParams)] = {.action = REPLACES_CHILD},
    [DRIVER_ID(cuGraphLaunch)] = {.action = LAUNCHES},
    [DRIVER_ID(cuGraphLaunch_ptsz)] = {.action = LAUNCHES},
    /* The forms of each of these begin with the same two parameters. */
    [DRIVER_ID(cuGraphInstantiate)] = {.action = INSTANTIATES},
    [DRIVER_ID(cuGraphInstantiate_v2)] = {.action = INSTANTIATES},
    [DRIVER_ID(cuGraphInstantiateWithFlags)] = {.action = INSTANTIATES},
    [DRIVER_ID(cuGraphInstantiateWithParams)] = {.action = INSTANTIATES},
    [DRIVER_ID(cuGraphInstantiateWithParams_ptsz)] = {.action = INSTANTIATES},
    [DRIVER_ID(cuGraphExecUpdate)] = {.action = UPDATES_INSTANCE},
    [DRIVER_ID(cuGraphExecUpdate_v2)] = {.action = UPDATES_INSTANCE},
};

bool graph_call_is_followed(CUpti_CallbackId id)
{
    return id < MAX_CALLBACK_ID && calls[id].action;
}

static struct node_work read_work(const struct graph_call *call, const void *parameters)
{
    const void *node;
    memcpy(&node, (const char *)parameters + call->offset, sizeof node);
#if CUDA_VERSION >= 12030
    if (call->form == ANY_NODE)
        return any_work(node);
#endif
    return call->form == COPY_NODE ? copy_work(node) : fill_work(node);
}

static void note_change(const struct graph_call *call, const CUpti_CallbackData *data)
{
    const struct node_change *in_graph = data->functionParams;
    const struct instance_change *in_instance = data->functionParams;
    struct node_work work = read_work(call, data->functionParams);
    if (work.kind != CCT_GRAPH_NODE && call->action == CHANGES_NODE)
        graph_node_changed(in_graph->node, &work);
    else if (work.kind != CCT_GRAPH_NODE)
        graph_instance_node_changed(in_instance->instance, in_instance->change.node, &work,
                                    data->correlationId);
}

/* The graph that a successful call has given to a child's node in an instance, or NULL. */
static CUgraph new_child(const struct graph_call *call, const struct instance_change *change)
{
#if CUDA_VERSION >= 12030
    if (call->action == CHANGES_INSTANCE && call->form == ANY_NODE) {
        const CUgraphNodeParams *node = change->change.parameters;
        return node->type == CU_GRAPH_NODE_TYPE_GRAPH ? node->graph.graph : NULL;
    }
#endif
    return call->action == REPLACES_CHILD ? (CUgraph)change->change.parameters : NULL;
}

void graph_call_follow(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const struct graph_call *call = &calls[id];
    const cuGraphInstantiateWithFlags_params *instantiation = data->functionParams;
    const struct instance_update *update = data->functionParams;
    const struct instance_change *change = data->functionParams;
    bool enters = data->callbackSite == CUPTI_API_ENTER;
    bool succeeded = !enters && *(const CUresult *)data->functionReturnValue == CUDA_SUCCESS;
    if (call->action == ADDS_NODE) {
        added = enters ? read_work(call, data->functionParams) : unknown_work;
        is_adding = enters;
    } else if (call->action == INSTANTIATES && enters) {
        graph_instance_begins();
    } else if (call->action == INSTANTIATES) {
        graph_instance_ends(succeeded ? *instantiation->phGraphExec : NULL, instantiation->hGraph);
    } else if (call->action == UPDATES_INSTANCE && succeeded) {
        graph_instance_updated(update->instance, update->graph, data->correlationId);
    } else if (call->action == LAUNCHES) {
        if (enters)
            changed_instance_replayed(*(const CUgraphExec *)data->functionParams,
                                      data->correlationId);
    } else if (succeeded && new_child(call, change)) {
        graph_instance_child_replaced(change->instance, change->change.node,
                                      new_child(call, change), data->correlationId);
    } else if (succeeded) {
        note_change(call, data);
    }
}

/* The call that is making a node now, or NULL. */
static struct open_call *find_maker(struct node_maker *maker)
{
    struct open_call *open = driver_call_innermost();
    struct cct_writer *writer = process_writer();
    if (!open || !writer || open->call->role != CALL_OPERATES || open->call->kind == CCT_GRAPH)
        return NULL;
    const struct call_details *details = &open->details;
    bool is_whole = details->kind == CCT_KERNEL || !(details->expands || details->is_batch);
    *maker = (struct node_maker){.work = is_whole ? work_of(details) : unknown_work,
                                 .serial = cct_hash_word((uintptr_t)open, open->record.start_ns)};
    maker->work.label = call_label(&open->record);
    if (is_adding)
        maker->work = added;
    if (open->record.context && open->record.context != PAUSED_CONTEXT)
        maker->origin =
            cct_halves(cct_writer_string(writer, open->call->name).id, open->record.context);
    return open;
}

void graph_call_created_node(const CUpti_GraphData *graph)
{
    struct node_maker maker;
    struct open_call *open = find_maker(&maker);
    /* A node made inside a launch, copy, fill or allocation means that its stream is captured. */
    if (open)
        open->captured = open->call->kind != CCT_GRAPH_NODE;
    if (!graph)
        return;
    if (graph->nodeType == CONDITIONAL_NODE)
        graph_may_loop();
    if (open && !open->captured && graph->nodeType == CU_GRAPH_NODE_TYPE_KERNEL && !is_adding)
        maker.work.kind = CCT_KERNEL;
    if (open)
        graph_node_created(graph->node, &maker);
    else
        graph_instance_node_created(graph->node);
}

void graph_call_cloned_node(const CUpti_GraphData *graph)
{
    struct node_maker maker;
    if (graph)
        graph_node_cloned(graph->node, graph->originalNode, find_maker(&maker) ? &maker : NULL);
}
