/*
 * A node's records may come long after it is destroyed, so nodes are forgotten by age instead:
 * when the newer of two maps is full, the older is dropped. Using a node makes it new again.
 */
#include "lib/source/cupti/graph_nodes.h"

#include "cct/hash.h"
#include "lib/runtime/fork_gate.h"

enum {
    NODES_IN_MAP = 1 << 19
};

/* As in struct qualifiers. */
struct node_origin {
    uint64_t call;
    uint64_t source;
    uint64_t target;
};

static struct cct_lock lock;
static struct cct_map newer;
static struct cct_map older;

/* The origins, each kept once, so that they are as few as the contexts that make nodes. */
static struct cct_map origins;
static struct cct_arena arena;

static struct node_origin *intern(const struct node_origin *origin)
{
    uint64_t key = cct_hash_word(origin->source, origin->target);
    for (const struct cct_map_value *known; (known = cct_map_find(&origins, origin->call, key));
         key++) {
        if (memcmp(known->pointer, origin, sizeof *origin) == 0)
            return known->pointer;
    }
    struct node_origin *kept = cct_arena_alloc(&arena, sizeof *kept);
    if (kept) {
        *kept = *origin;
        cct_map_put(&origins, origin->call, key, (struct cct_map_value){.id = 1, .pointer = kept});
    }
    return kept;
}

static void remember(uint64_t id, struct node_origin *origin)
{
    if (newer.count == NODES_IN_MAP) {
        cct_map_free(&older);
        older = newer;
        newer = (struct cct_map){0};
    }
    cct_map_put(&newer, id, 0, (struct cct_map_value){.id = 1, .pointer = origin});
}

static struct node_origin *recall(uint64_t id)
{
    const struct cct_map_value *known = cct_map_find(&newer, id, 0);
    if (known)
        return known->pointer;
    known = cct_map_find(&older, id, 0);
    struct node_origin *origin = known ? known->pointer : NULL;
    if (origin)
        remember(id, origin);
    return origin;
}

void graph_node_created(CUgraphNode node, const struct open_call *open)
{
    uint64_t id;
    struct process *process = process_current();
    if (!process || cupti.GetGraphNodeId(node, &id) != CUPTI_SUCCESS)
        return;
    struct node_origin origin = {
        cct_halves(cct_writer_string(&process->writer, open->call->name).id, open->context),
        open->details.qualifiers.source, open->details.qualifiers.target};
    gated_lock(&lock);
    /* A child graph's clones are created too, perhaps after they are announced as clones. */
    if (!recall(id))
        remember(id, intern(&origin));
    gated_unlock(&lock);
}

/* The original stays known, since a graph can be instantiated again. */
void graph_node_cloned(CUgraphNode node, CUgraphNode original)
{
    uint64_t id;
    uint64_t original_id;
    if (cupti.GetGraphNodeId(node, &id) != CUPTI_SUCCESS ||
        cupti.GetGraphNodeId(original, &original_id) != CUPTI_SUCCESS)
        return;
    gated_lock(&lock);
    struct node_origin *origin = recall(original_id);
    if (origin)
        remember(id, origin);
    gated_unlock(&lock);
}

void graph_node_qualify(uint64_t id, struct qualifiers *qualifiers)
{
    if (id == 0)
        return;
    gated_lock(&lock);
    const struct node_origin *origin = recall(id);
    gated_unlock(&lock);
    if (origin) {
        qualifiers->graph_node = origin->call;
        qualifiers->source = origin->source;
        qualifiers->target = origin->target;
    }
}
