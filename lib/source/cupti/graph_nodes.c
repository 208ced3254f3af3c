/* A node's records may come long after it is destroyed, so everything here is forgotten by age. */
#include "lib/source/cupti/graph_nodes.h"

#include "cct/base/hash.h"
#include "lib/runtime/events/failure.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/source/cupti/changed_instances.h"
#include "lib/source/cupti/recent.h"
#include "lib/source/cupti/revisions.h"

#include <fnmatch.h>

struct node {
    uint64_t origin;
    struct node_work work;
    /* Nodes that carry out one operation together have the same. */
    uint64_t operation;
    /* The number of the instance that it belongs to, or 0. */
    uint32_t instance;
    /* The id of the graph that it holds, or 0. */
    uint32_t child;
    /* It appeared in an instance without being a clone, so the driver has added it. */
    bool is_drivers_own;
    /* No callback gave its id, which follows from its place in a child. */
    bool is_moved;
};

struct instance {
    CUgraphExec handle;
    uint32_t number;
    /* The id of the graph that it was made from. */
    uint32_t graph;
};

static struct cct_lock lock;
static struct recent nodes = {.least_entries = 1 << 19, .value_size = sizeof(struct node)};
static struct recent instances = {.least_entries = 1 << 16, .value_size = sizeof(struct instance)};
/* By a graph's id: one more than the index of its last copy, fill or child. */
static struct recent lengths = {.least_entries = 1 << 17, .value_size = sizeof(uint32_t)};
/* The node that was counted, by operation and replay. The records of one come close together. */
static struct recent counted = {.least_entries = 1 << 16, .value_size = sizeof(uint64_t)};
static _Atomic bool has_loops;

static _Thread_local uint32_t instantiating __attribute__((tls_model("initial-exec")));
/* The graph of the thread's latest clone, and what tells the call that made it from others. */
static _Thread_local struct {
    uint32_t graph;
    uint64_t call;
} last_clone __attribute__((tls_model("initial-exec")));

static bool is_transfer(enum cct_kind kind)
{
    return kind == CCT_MEMSET || cct_kind_is_copy(kind);
}

/* 0 if CUPTI does not know it. An id is that of the node's graph, over its index there. */
static uint64_t id_of(CUgraphNode node)
{
    uint64_t id;
    return cupti.GetGraphNodeId(node, &id) == CUPTI_SUCCESS ? id : 0;
}

static uint32_t graph_of(uint64_t id)
{
    return (uint32_t)(id >> 32U);
}

static uint32_t graph_id_of(CUgraph graph)
{
    uint32_t id;
    return cupti.GetGraphId(graph, &id) == CUPTI_SUCCESS ? id : 0;
}

static uint32_t length_of(uint32_t graph)
{
    uint32_t length = 0;
    recent_get(&lengths, graph, 0, &length);
    return length;
}

static bool find(uint32_t graph, uint32_t index, struct node *node)
{
    return recent_get(&nodes, cct_halves(graph, index), 0, node);
}

static void remember(uint64_t id, const struct node *node)
{
    uint32_t length = (uint32_t)id + 1;
    recent_put(&nodes, id, 0, node);
    if ((is_transfer(node->work.kind) || node->child) && length > length_of(graph_of(id)))
        recent_put(&lengths, graph_of(id), 0, &length);
}

/* A child's nodes are cloned into a newer graph, just before the node that holds it is announced.
 */
static uint32_t child_of(uint64_t id, uint64_t call)
{
    return last_clone.call == call && last_clone.graph > graph_of(id) ? last_clone.graph : 0;
}

/* A clone is created too, perhaps after it is announced as a clone. */
static void remember_if_new(uint64_t id, const struct node *node)
{
    gated_lock(&lock);
    if (id && !recent_get(&nodes, id, 0, &(struct node){0}))
        remember(id, node);
    gated_unlock(&lock);
}

void graph_node_created(CUgraphNode node, const struct node_maker *maker)
{
    uint64_t id = id_of(node);
    remember_if_new(id, &(struct node){maker->origin, maker->work, .operation = maker->serial,
                                       .child = child_of(id, maker->serial)});
}

/* The original stays known, since a graph can be instantiated again. */
void graph_node_cloned(CUgraphNode node, CUgraphNode original, const struct node_maker *maker)
{
    uint64_t id = id_of(node);
    uint64_t original_id = id_of(original);
    struct node clone = {.work.kind = CCT_GRAPH_NODE, .operation = original_id};
    uint64_t call = maker ? maker->serial : instantiating;
    gated_lock(&lock);
    recent_get(&nodes, original_id, 0, &clone);
    clone.child = child_of(id, call);
    last_clone.graph = graph_of(id);
    last_clone.call = call;
    /* One graph may be a child twice, and have many instances. */
    if (instantiating && !clone.instance) {
        clone.instance = instantiating;
        clone.operation = cct_hash_word(clone.operation, instantiating);
    } else if (maker) {
        clone.operation = cct_hash_word(~clone.operation, maker->serial);
    }
    if (id)
        remember(id, &clone);
    gated_unlock(&lock);
}

void graph_instance_begins(void)
{
    static _Atomic uint32_t count;
    instantiating = ++count;
}

void graph_instance_node_created(CUgraphNode node)
{
    if (instantiating)
        remember_if_new(id_of(node),
                        &(struct node){.work.kind = CCT_GRAPH_NODE, .is_drivers_own = true});
}

/* How many clones an instance begins with; 0 if it has a child within a child. */
static uint32_t count_clones(uint32_t graph)
{
    struct node node;
    uint32_t count = 0;
    for (; find(graph, count, &node) && node.instance; count++) {
        struct node inner;
        for (uint32_t i = 0; node.child && find(node.child, i, &inner); i++) {
            if (inner.child)
                return 0;
        }
    }
    return count;
}

/*
 * The driver moves the nodes of an instance's children to its end, in order, and announces none
 * of their new ids. What it does with deeper children, or beside a loop's body, is not known.
 */
static void follow_children(uint32_t graph)
{
    uint32_t count = has_loops ? 0 : count_clones(graph);
    uint32_t next = count;
    struct node node;
    for (uint32_t index = 0; index < count && find(graph, index, &node); index++) {
        struct node moved;
        for (uint32_t i = 0; node.child && find(node.child, i, &moved); i++) {
            if (find(graph, next, &(struct node){0}))
                return;
            moved.is_moved = true;
            remember(cct_halves(graph, next++), &moved);
        }
    }
}

void graph_instance_ends(CUgraphExec instance, CUgraph graph)
{
    struct instance made = {instance, instantiating, instance ? graph_id_of(graph) : 0};
    instantiating = 0;
    if (!instance)
        return;
    gated_lock(&lock);
    recent_put(&instances, (uintptr_t)instance, 0, &made);
    if (last_clone.call == made.number && length_of(last_clone.graph))
        follow_children(last_clone.graph);
    gated_unlock(&lock);
}

/* The program has the first of the nodes that one call made. */
void graph_node_changed(CUgraphNode node, const struct node_work *work)
{
    uint64_t id = id_of(node);
    struct node changed = {.operation = id};
    gated_lock(&lock);
    recent_get(&nodes, id, 0, &changed);
    uint64_t operation = changed.operation;
    do {
        changed.work = *work;
        remember(id, &changed);
    } while (recent_get(&nodes, ++id, 0, &changed) && changed.operation == operation);
    gated_unlock(&lock);
}

static void revise(const struct instance *instance, uint64_t original_id, struct revision next)
{
    struct node original = {.work.kind = CCT_GRAPH_NODE, .operation = original_id};
    recent_get(&nodes, original_id, 0, &original);
    revision_add(cct_hash_word(original.operation, instance->number), &next);
    changed_instance_add(instance->handle, instance->number, &next.work, original.origin);
}

void graph_instance_node_changed(CUgraphExec instance, CUgraphNode node,
                                 const struct node_work *work, uint32_t call)
{
    uint64_t id = id_of(node);
    struct instance known;
    gated_lock(&lock);
    if (recent_get(&instances, (uintptr_t)instance, 0, &known))
        revise(&known, id, (struct revision){*work, call, false});
    gated_unlock(&lock);
}

/* The two graphs have one shape, and are taken to have been built in the same order. */
static void pair(const struct instance *instance, uint32_t original, uint32_t graph, uint32_t call)
{
    for (uint32_t index = length_of(graph); index-- > 0;) {
        struct node node = {.work.kind = CCT_GRAPH_NODE};
        struct node holder;
        find(graph, index, &node);
        if (is_transfer(node.work.kind))
            revise(instance, cct_halves(original, index), (struct revision){node.work, call, true});
        else if (node.child && find(original, index, &holder) && holder.child)
            pair(instance, holder.child, node.child, call);
    }
}

void graph_instance_updated(CUgraphExec instance, CUgraph graph, uint32_t call)
{
    uint32_t graph_id = graph_id_of(graph);
    struct instance known;
    gated_lock(&lock);
    if (recent_get(&instances, (uintptr_t)instance, 0, &known))
        pair(&known, known.graph, graph_id, call);
    gated_unlock(&lock);
}

void graph_instance_child_replaced(CUgraphExec instance, CUgraphNode node, CUgraph child,
                                   uint32_t call)
{
    uint64_t id = id_of(node);
    uint32_t child_id = graph_id_of(child);
    struct instance known;
    struct node holder;
    gated_lock(&lock);
    if (recent_get(&instances, (uintptr_t)instance, 0, &known) &&
        recent_get(&nodes, id, 0, &holder) && holder.child)
        pair(&known, holder.child, child_id, call);
    gated_unlock(&lock);
}

void graph_may_loop(void)
{
    has_loops = true;
}

/* What the driver's own kernel of this name does; CCT_KERNEL if the name is not the driver's. */
static enum cct_kind kind_by_name(const char *name)
{
    if (!name || strncmp(name, "mem", strlen("mem")) != 0)
        return CCT_KERNEL;
    if (fnmatch("memset@(8|32)", name, FNM_EXTMATCH) == 0)
        return CCT_MEMSET;
    return fnmatch("memcpy@(128*|?(32|_pre)_post*|@(Dto|[AD][23]Dto)[AD][23]D*)", name,
                   FNM_EXTMATCH) == 0
               ? CCT_COPY_D2D
               : CCT_KERNEL;
}

/* Where graphs have loops, another record of the same node is another turn. */
static bool is_counted_now(uint64_t id, uint64_t operation, uint32_t replay)
{
    uint64_t first;
    if (recent_get(&counted, operation, replay, &first))
        return has_loops && first == id;
    recent_put(&counted, operation, replay, &id);
    return true;
}

static bool fits(const struct node *node, const struct device_work *record)
{
    if (node->work.kind == CCT_GRAPH_NODE ||
        (record->kind == CCT_KERNEL && node->work.kind == CCT_KERNEL))
        return true;
    enum cct_kind kind = record->kind == CCT_KERNEL ? kind_by_name(record->kernel) : record->kind;
    return kind == node->work.kind || (cct_kind_is_copy(kind) && cct_kind_is_copy(node->work.kind));
}

/* True if the operation's bytes are in doubt. */
static bool explain(uint64_t id, struct device_work *record)
{
    struct node node = {.work.kind = CCT_GRAPH_NODE};
    recent_get(&nodes, id, 0, &node);
    if (node.is_moved && !fits(&node, record))
        node = (struct node){.work.kind = CCT_GRAPH_NODE};
    record->attributes.graph_node = node.origin;
    if (node.work.kind == CCT_KERNEL) {
        record->kernel = node.work.label ? node.work.label : record->kernel;
        return false;
    }
    uint64_t first_bytes = node.work.bytes;
    struct revision revision = {.work = node.work};
    revision_find(node.operation, record->id, &revision);
    node.work = revision.work;
    bool has_bytes = record->kind != CCT_KERNEL;
    bool is_known = is_transfer(node.work.kind);
    if (!is_known && !has_bytes)
        record->kind = kind_by_name(record->kernel);
    if (!is_known && record->kind == CCT_KERNEL)
        return false;
    record->kernel = node.work.label;
    record->attributes.source = node.work.source;
    record->attributes.target = node.work.target;
    /* A new size from the driver is surer than our pairing of the nodes. The first may be stale. */
    if (is_known && !(has_bytes && revision.is_paired && record->bytes != first_bytes)) {
        record->kind = has_bytes ? record->kind : node.work.kind;
        record->attributes.traits = has_bytes ? record->attributes.traits : node.work.traits;
        record->bytes = node.work.bytes;
    }
    record->is_continuation =
        node.is_drivers_own || !is_counted_now(id, is_known ? node.operation : id, record->id);
    return !is_known && !record->is_continuation &&
           (!has_bytes || (record->kind != CCT_MEMSET && changed_instance_has_replay(record->id)));
}

void graph_node_explain(uint64_t id, struct device_work *record)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    gated_lock(&lock);
    bool is_in_doubt = explain(id, record);
    gated_unlock(&lock);
    if (is_in_doubt && !atomic_flag_test_and_set(&reported))
        failure_report_gap("some bytes of graphs' copies and fills are missing or out of date: "
                           "their nodes are not known, and the driver's records do not say");
}
