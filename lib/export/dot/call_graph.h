/* The hottest part of a tree as a graph, with one vertex for each name. */
#ifndef EXPORT_DOT_CALL_GRAPH_H
#define EXPORT_DOT_CALL_GRAPH_H

#include "lib/analysis/tree/tree.h"

/* What Graphviz lays out in seconds, and a person can still take in. */
enum {
    MAX_VERTICES = 100,
    /* Beyond these, a vertex that would have no caller keeps its hottest. */
    MAX_EDGES = 200,
};

/* Each path counts once, however often it passes. */
struct graph_sum {
    int64_t value;
    uint32_t last_path;
};

struct vertex {
    const char *name;
    /* A kernel is not its namesake on the host. */
    enum node_kind kind;
    struct graph_sum inclusive;
    bool kept;
    bool has_caller;
};

struct edge {
    uint32_t caller;
    uint32_t callee;
    struct graph_sum inclusive;
    /* On some path it stands for vertices that are not kept. */
    bool indirect;
    bool kept;
};

struct call_graph {
    TABLE_OF(struct vertex) vertices;
    /* Only between kept vertices. */
    TABLE_OF(struct edge) edges;
};

/* A kernel hangs right below the function that launches it. Free the graph even if this fails. */
bool call_graph_build(struct call_graph *graph, const struct tree *tree, uint32_t metric);
void call_graph_free(struct call_graph *graph);

#endif
