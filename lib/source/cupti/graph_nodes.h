/* Which call made each node of a graph, through clones and instances. Safe on any thread. */
#ifndef CUPTI_GRAPH_NODES_H
#define CUPTI_GRAPH_NODES_H

#include "lib/source/cuda/calls.h"
#include "lib/source/cupti/library.h"

void graph_node_created(CUgraphNode node, const struct open_call *open);
void graph_node_cloned(CUgraphNode node, CUgraphNode original);

/* Sets the origin and the sites for a record's node id, if they are known. */
void graph_node_qualify(uint64_t id, struct qualifiers *qualifiers);

#endif
