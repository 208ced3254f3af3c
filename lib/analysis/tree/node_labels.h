/* Keeps a growing tree's nodes under their functions' labels, which change as namesakes appear. */
#ifndef ANALYSIS_TREE_NODE_LABELS_H
#define ANALYSIS_TREE_NODE_LABELS_H

#include "lib/analysis/tree/tree.h"

/* For each node, its index among the run's known functions, or 0. The last nodes may be missing. */
struct node_labels {
    TABLE_OF(uint32_t);
};

/* Does nothing for a node that has been noted. */
void node_labels_note(struct node_labels *labels, uint32_t node, uint32_t function);

/* Nodes keep their indexes. */
void node_labels_settle(const struct node_labels *labels, struct tree *tree, struct run *run);

#endif
