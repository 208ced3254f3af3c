/* Walks each path twice: to find the hottest vertices, and then the edges between those. */
#include "lib/export/dot/call_graph.h"

#include "lib/analysis/run/namesakes.h"
#include "lib/export/common/columns.h"

#include <stdlib.h>

struct walk {
    struct call_graph *graph;
    const struct run *run;
    const struct node *nodes;
    uint32_t count;
    enum cct_combine combine;
    int64_t *own;
};

/* All kernels pass through the same few launch calls, which would hide who launched which. */
static uint32_t caller_of(const struct walk *walk, uint32_t node)
{
    const struct node *nodes = walk->nodes;
    uint32_t caller = nodes[node].parent;
    if (nodes[node].kind != NODE_KERNEL)
        return caller;
    bool has_stub = false;
    for (; nodes[caller].kind >= NODE_STUB; caller = nodes[caller].parent)
        has_stub |= nodes[caller].kind == NODE_STUB;
    /* nvcc calls its stub from a host function with the kernel's name. */
    return has_stub && plain_name(walk->run, nodes[caller].name) ==
                           plain_name(walk->run, nodes[node].name)
               ? nodes[caller].parent
               : caller;
}

static uint32_t vertex_of(const struct walk *walk, uint32_t node)
{
    struct vertex vertex = {.name = node ? walk->nodes[node].name : ROOT_NAME,
                            .kind = walk->nodes[node].kind,
                            .inclusive.value = cct_empty_value(walk->combine)};
    return table_add(&walk->graph->vertices.table, &vertex);
}

static void add_once(const struct walk *walk, struct graph_sum *sum, uint32_t end)
{
    if (sum->last_path != end + 1)
        combine_into(&sum->value, walk->combine, walk->own[end]);
    sum->last_path = end + 1;
}

static void add_to_vertices(const struct walk *walk, uint32_t end)
{
    uint32_t node = end;
    do {
        uint32_t vertex = vertex_of(walk, node);
        add_once(walk, &walk->graph->vertices.at[vertex].inclusive, end);
        node = caller_of(walk, node);
    } while (node);
}

static void add_to_edges(const struct walk *walk, uint32_t end)
{
    struct call_graph *graph = walk->graph;
    struct edge edge = {.inclusive.value = cct_empty_value(walk->combine)};
    bool skipped = false;
    for (uint32_t node = end; node; node = caller_of(walk, node)) {
        edge.caller = vertex_of(walk, node);
        bool kept = graph->vertices.at[edge.caller].kept;
        if (kept && edge.callee) {
            uint32_t id = table_add(&graph->edges.table, &edge);
            add_once(walk, &graph->edges.at[id].inclusive, end);
            graph->edges.at[id].indirect |= skipped;
        }
        edge.callee = kept ? edge.caller : edge.callee;
        skipped = !kept;
    }
}

static void each_path(const struct walk *walk, void (*add)(const struct walk *, uint32_t))
{
    for (uint32_t end = 0; end < walk->count; end++) {
        if (shown_value(walk->own[end]) != 0)
            add(walk, end);
    }
}

/* Of equally hot ones, kernels and operations go first, then the ends of their paths. */
static bool keep_vertices(struct call_graph *graph)
{
    uint32_t count = graph->vertices.count;
    int64_t *values = calloc(2 * (size_t)count, sizeof *values);
    for (uint32_t i = 1; values && i < count; i++) {
        values[i] = graph->vertices.at[i].inclusive.value;
        values[count + i] = graph->vertices.at[i].kind;
    }
    uint32_t *order = values ? order_by_values(count, values, values + count) : NULL;
    for (uint32_t i = 0; order && i + 1 < count && i < MAX_VERTICES; i++)
        graph->vertices.at[order[i]].kept = true;
    bool chosen = order != NULL;
    free(order);
    free(values);
    return chosen;
}

static bool keep_edges(struct call_graph *graph)
{
    uint32_t count = graph->edges.count;
    int64_t *values = calloc(count, sizeof *values);
    for (uint32_t i = 1; values && i < count; i++)
        values[i] = graph->edges.at[i].inclusive.value;
    uint32_t *order = values ? order_by_values(count, values, NULL) : NULL;
    for (uint32_t i = 0; order && i + 1 < count; i++) {
        struct edge *edge = &graph->edges.at[order[i]];
        struct vertex *callee = &graph->vertices.at[edge->callee];
        bool from_another = edge->caller != edge->callee;
        edge->kept = i < MAX_EDGES || (from_another && !callee->has_caller);
        callee->has_caller |= from_another;
    }
    bool chosen = order != NULL;
    free(order);
    free(values);
    return chosen;
}

bool call_graph_build(struct call_graph *graph, const struct tree *tree, uint32_t metric)
{
    *graph = (struct call_graph){0};
    struct walk walk = {graph,
                        tree->run,
                        tree->nodes.at,
                        tree->nodes.count,
                        tree->run->metrics.at[metric].combine,
                        tree_exclusive(tree, metric)};
    bool built = walk.own && TABLE_INIT(graph->vertices, kind) && TABLE_INIT(graph->edges, callee);
    if (built) {
        each_path(&walk, add_to_vertices);
        built = keep_vertices(graph);
        each_path(&walk, add_to_edges);
        built &= keep_edges(graph) && !graph->vertices.table.failed && !graph->edges.table.failed;
    }
    free(walk.own);
    return built;
}

void call_graph_free(struct call_graph *graph)
{
    table_free(&graph->vertices.table);
    table_free(&graph->edges.table);
}
