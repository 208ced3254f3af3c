/*
 * A node's records may come long after it is destroyed, so nodes are forgotten by age instead:
 * when the newer of two maps is full, the older is dropped. Using a node makes it new again.
 */
#include "lib/source/cupti/graph_nodes.h"

#include "lib/runtime/process.h"

enum {
    NODES_IN_MAP = 1 << 19
};

static struct cct_lock lock;
static struct cct_map newer;
static struct cct_map older;

static void remember(uint64_t id, uint64_t origin)
{
    if (newer.count == NODES_IN_MAP) {
        cct_map_free(&older);
        older = newer;
        newer = (struct cct_map){0};
    }
    cct_map_put(&newer, id, 0, (struct cct_map_value){.id = 1, .word = origin});
}

static uint64_t recall(uint64_t id)
{
    const struct cct_map_value *known = cct_map_find(&newer, id, 0);
    if (known)
        return known->word;
    known = cct_map_find(&older, id, 0);
    uint64_t origin = known ? known->word : 0;
    if (origin)
        remember(id, origin);
    return origin;
}

void graph_node_created(CUgraphNode node, cct_handle context, const char *api)
{
    uint64_t id;
    struct process *process = process_current();
    if (!process || cupti.GetGraphNodeId(node, &id) != CUPTI_SUCCESS)
        return;
    uint64_t origin = cct_halves(cct_writer_string(&process->writer, api).id, context);
    cct_lock(&lock);
    /* A child graph's clones are created too, perhaps after they are announced as clones. */
    if (!recall(id))
        remember(id, origin);
    cct_unlock(&lock);
}

/* The original stays known, since a graph can be instantiated again. */
void graph_node_cloned(CUgraphNode node, CUgraphNode original)
{
    uint64_t id;
    uint64_t original_id;
    if (cupti.GetGraphNodeId(node, &id) != CUPTI_SUCCESS ||
        cupti.GetGraphNodeId(original, &original_id) != CUPTI_SUCCESS)
        return;
    cct_lock(&lock);
    uint64_t origin = recall(original_id);
    if (origin)
        remember(id, origin);
    cct_unlock(&lock);
}

uint64_t graph_node_origin(uint64_t id)
{
    if (id == 0)
        return 0;
    cct_lock(&lock);
    uint64_t origin = recall(id);
    cct_unlock(&lock);
    return origin;
}
