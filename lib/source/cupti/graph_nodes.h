/* Which call made each node of a graph, through clones and instances. Safe on any thread. */
#ifndef CUPTI_GRAPH_NODES_H
#define CUPTI_GRAPH_NODES_H

#include "cct/format.h"
#include "lib/source/cupti/library.h"

void graph_node_created(CUgraphNode node, cct_handle context, const char *api);
void graph_node_cloned(CUgraphNode node, CUgraphNode original);

/* The value of a CCT_GRAPH_NODE_ORIGIN for a record's node id, or 0 if it is not known. */
uint64_t graph_node_origin(uint64_t id);

#endif
