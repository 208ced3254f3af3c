/*
 * What each node of a graph does and which call made it, through clones, instances and updates.
 * A record alone does not tell: the driver may carry out a copy or a fill as one or two kernels,
 * give two records that each have its full size, or go on giving the size that a copy had before
 * it was changed. Safe on any thread.
 */
#ifndef SOURCE_CUPTI_GRAPH_NODES_H
#define SOURCE_CUPTI_GRAPH_NODES_H

#include "lib/common/cuda/cupti.h"
#include "lib/runtime/events/device_work.h"
#include "lib/source/cupti/node_work.h"

/* The call that a node is made in. */
struct node_maker {
    /* The value of a CCT_GRAPH_NODE_ORIGIN, or 0. */
    uint64_t origin;
    struct node_work work;
    /* Tells it from every other such call. */
    uint64_t serial;
};

/* Inside a call that adds or captures a node. */
void graph_node_created(CUgraphNode node, const struct node_maker *maker);

/* `maker` is the call that makes the original's graph a child, or NULL. */
void graph_node_cloned(CUgraphNode node, CUgraphNode original, const struct node_maker *maker);

/* Around a call that instantiates, on its thread. `instance` is NULL if the call failed. */
void graph_instance_begins(void);
void graph_instance_node_created(CUgraphNode node);
void graph_instance_ends(CUgraphExec instance, CUgraph graph);

/* An instance's changes hold for the replays whose correlation ids come after `call`. */
void graph_node_changed(CUgraphNode node, const struct node_work *work);
void graph_instance_node_changed(CUgraphExec instance, CUgraphNode node,
                                 const struct node_work *work, uint32_t call);
void graph_instance_updated(CUgraphExec instance, CUgraph graph, uint32_t call);
void graph_instance_child_replaced(CUgraphExec instance, CUgraphNode node, CUgraph child,
                                   uint32_t call);

/* Call when a conditional node is made. */
void graph_may_loop(void);

/* Makes a record of the node with that id say what the program asked for. */
void graph_node_explain(uint64_t id, struct device_work *record);

#endif
