/* A node's records may come long after it is destroyed, so everything here is forgotten by age. */
#include "lib/source/cupti/graph_nodes.h"

#include "cct/base/hash.h"
#include "lib/runtime/events/failure.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/source/cupti/recent.h"

#include <fnmatch.h>

struct node {
    uint64_t origin;
    struct node_work work;
    /* Nodes that carry out one operation together have the same. */
    uint64_t operation;
    /* The number of the instance that it belongs to, or 0. */
    uint32_t instance;
    /* It appeared in an instance without being a clone, so the driver has added it. */
    bool is_drivers_own;
};

struct instance {
    uint32_t number;
    /* The id of the graph that it was made from. */
    uint32_t graph;
};

/* What an operation of an instance does from some call on. */
struct revision {
    struct node_work work;
    uint32_t since;
};

/* The second key of `numbers`, which says what the first is. */
enum {
    /* A graph's id, for one more than the index of its last copy or fill. */
    GRAPH_LENGTH,
    /* An operation, for how many revisions it has. */
    REVISION_COUNT,
    /* An instance's number, for how it was updated. */
    UPDATE,
};

enum update {
    UPDATED_FROM_GRAPH = 1,
    /* We do not know what the new child's nodes stand for. */
    CHILD_REPLACED,
};

static struct cct_lock lock;
static struct recent nodes = {.least_entries = 1 << 19, .value_size = sizeof(struct node)};
static struct recent instances = {.least_entries = 1 << 16, .value_size = sizeof(struct instance)};
static struct recent revisions = {.least_entries = 1 << 17, .value_size = sizeof(struct revision)};
static struct recent numbers = {.least_entries = 1 << 17, .value_size = sizeof(uint32_t)};
/* The node that was counted, by operation and replay. The records of one come close together. */
static struct recent counted = {.least_entries = 1 << 16, .value_size = sizeof(uint64_t)};
static _Atomic bool has_loops;

static _Thread_local uint32_t instantiating __attribute__((tls_model("initial-exec")));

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

static uint32_t graph_id_of(CUgraph graph)
{
    uint32_t id;
    return cupti.GetGraphId(graph, &id) == CUPTI_SUCCESS ? id : 0;
}

static uint32_t number_of(uint64_t key, uint64_t meaning)
{
    uint32_t number = 0;
    recent_get(&numbers, key, meaning, &number);
    return number;
}

static void remember(uint64_t id, const struct node *node)
{
    uint32_t length = (uint32_t)id + 1;
    recent_put(&nodes, id, 0, node);
    if (is_transfer(node->work.kind) && length > number_of(id >> 32U, GRAPH_LENGTH))
        recent_put(&numbers, id >> 32U, GRAPH_LENGTH, &length);
}

/* A clone is created too, perhaps after it is announced as a clone. */
static void remember_if_new(CUgraphNode handle, const struct node *node)
{
    uint64_t id = id_of(handle);
    gated_lock(&lock);
    if (id && !recent_get(&nodes, id, 0, &(struct node){0}))
        remember(id, node);
    gated_unlock(&lock);
}

void graph_node_created(CUgraphNode node, const struct node_maker *maker)
{
    remember_if_new(node, &(struct node){maker->origin, maker->work, .operation = maker->serial});
}

/* The original stays known, since a graph can be instantiated again. */
void graph_node_cloned(CUgraphNode node, CUgraphNode original, const struct node_maker *maker)
{
    uint64_t id = id_of(node);
    uint64_t original_id = id_of(original);
    struct node clone = {.work.kind = CCT_GRAPH_NODE, .operation = original_id};
    gated_lock(&lock);
    recent_get(&nodes, original_id, 0, &clone);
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
        remember_if_new(node, &(struct node){.work.kind = CCT_GRAPH_NODE, .is_drivers_own = true});
}

void graph_instance_ends(CUgraphExec instance, CUgraph graph)
{
    struct instance made = {instantiating, instance ? graph_id_of(graph) : 0};
    instantiating = 0;
    gated_lock(&lock);
    if (instance)
        recent_put(&instances, (uintptr_t)instance, 0, &made);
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
    uint64_t operation = cct_hash_word(original.operation, instance->number);
    uint32_t count = number_of(operation, REVISION_COUNT);
    struct revision last;
    if (recent_get(&revisions, operation, count, &last) &&
        memcmp(&last.work, &next.work, sizeof next.work) == 0)
        return;
    recent_put(&revisions, operation, ++count, &next);
    recent_put(&numbers, operation, REVISION_COUNT, &count);
}

void graph_instance_node_changed(CUgraphExec instance, CUgraphNode node,
                                 const struct node_work *work, uint32_t call)
{
    uint64_t id = id_of(node);
    struct instance known;
    gated_lock(&lock);
    if (recent_get(&instances, (uintptr_t)instance, 0, &known))
        revise(&known, id, (struct revision){*work, call});
    gated_unlock(&lock);
}

/* The two graphs have one shape, and are taken to have been built in the same order. */
void graph_instance_updated(CUgraphExec instance, CUgraph graph, uint32_t call)
{
    uint32_t graph_id = graph_id_of(graph);
    struct instance known;
    gated_lock(&lock);
    if (recent_get(&instances, (uintptr_t)instance, 0, &known)) {
        if (!number_of(known.number, UPDATE))
            recent_put(&numbers, known.number, UPDATE, &(uint32_t){UPDATED_FROM_GRAPH});
        for (uint32_t index = number_of(graph_id, GRAPH_LENGTH); index-- > 0;) {
            struct node node;
            if (recent_get(&nodes, cct_halves(graph_id, index), 0, &node) &&
                is_transfer(node.work.kind))
                revise(&known, cct_halves(known.graph, index), (struct revision){node.work, call});
        }
    }
    gated_unlock(&lock);
}

void graph_instance_child_replaced(CUgraphExec instance)
{
    struct instance known;
    gated_lock(&lock);
    if (recent_get(&instances, (uintptr_t)instance, 0, &known))
        recent_put(&numbers, known.number, UPDATE, &(uint32_t){CHILD_REPLACED});
    gated_unlock(&lock);
}

void graph_may_loop(void)
{
    has_loops = true;
}

/* Finds the last revision before the replay. Forgotten ones are the oldest, and ids wrap. */
static void apply_revision(struct node *node, uint32_t replay)
{
    uint32_t first = 1;
    for (uint32_t last = number_of(node->operation, REVISION_COUNT); first <= last;) {
        uint32_t middle = first + (last - first) / 2;
        struct revision revision;
        bool is_known = recent_get(&revisions, node->operation, middle, &revision);
        if (is_known && (int32_t)(replay - revision.since) < 0) {
            last = middle - 1;
            continue;
        }
        if (is_known)
            node->work = revision.work;
        first = middle + 1;
    }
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

/* True if the operation's bytes are in doubt. */
static bool explain(uint64_t id, struct device_work *record)
{
    struct node node = {.work.kind = CCT_GRAPH_NODE};
    recent_get(&nodes, id, 0, &node);
    record->attributes.graph_node = node.origin;
    if (node.work.kind == CCT_KERNEL)
        return false;
    apply_revision(&node, record->id);
    bool has_bytes = record->kind != CCT_KERNEL;
    bool is_known = is_transfer(node.work.kind);
    if (!is_known && !has_bytes)
        record->kind = kind_by_name(record->kernel);
    if (!is_known && record->kind == CCT_KERNEL)
        return false;
    record->kernel = NULL;
    record->attributes.source = node.work.source;
    record->attributes.target = node.work.target;
    /* After an update, a size that the driver gives is surer than our pairing of the nodes. */
    enum update update = number_of(node.instance, UPDATE);
    if (is_known && !(has_bytes && update)) {
        record->kind = has_bytes ? record->kind : node.work.kind;
        record->attributes.traits = has_bytes ? record->attributes.traits : node.work.traits;
        record->bytes = node.work.bytes;
    }
    record->is_continuation =
        node.is_drivers_own || !is_counted_now(id, is_known ? node.operation : id, record->id);
    return (!is_known || update == CHILD_REPLACED) && !has_bytes && !record->is_continuation;
}

void graph_node_explain(uint64_t id, struct device_work *record)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    gated_lock(&lock);
    bool is_in_doubt = explain(id, record);
    gated_unlock(&lock);
    if (is_in_doubt && !atomic_flag_test_and_set(&reported))
        failure_report_gap(
            "some bytes of graphs' copies and fills are missing or out of date: the driver ran "
            "them as kernels, and their nodes are not known");
}
