/* What a node of a graph does. */
#ifndef SOURCE_CUPTI_NODE_WORK_H
#define SOURCE_CUPTI_NODE_WORK_H

#include "cct/format/metrics.h"

/* A node's copy or fill. The kind is CCT_GRAPH_NODE where only its records can say. */
struct node_work {
    enum cct_kind kind;
    /* These three are as in struct row_attributes. */
    uint32_t traits;
    uint64_t source;
    uint64_t target;
    uint64_t bytes;
    /* What it was labelled when it was captured, or NULL. */
    const char *label;
};

#endif
