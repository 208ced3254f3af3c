/* The contexts in which the latest autograd nodes were made. Only for a process that records. */
#ifndef SOURCE_PYTORCH_NODES_H
#define SOURCE_PYTORCH_NODES_H

#include "cct/write/tree.h"

/* PyTorch numbers its threads from 1, and each thread's nodes from 0. No pair is used twice. */
struct node_id {
    uint64_t thread_id;
    uint64_t sequence_nr;
};

/* Neither takes a lock. */
void nodes_remember(struct node_id node, cct_handle context);

/* 0 if the node was never remembered, or if later ones have taken its place. */
cct_handle nodes_context(struct node_id node);

#endif
