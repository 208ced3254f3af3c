/* Hands a thread over to a node's forward context while the engine evaluates that node. */
#ifndef SOURCE_PYTORCH_BACKWARD_H
#define SOURCE_PYTORCH_BACKWARD_H

#include "cct/write/tree.h"

/* Engine::evaluate_function, whose arguments are all pointers and references. */
typedef void node_evaluator(void *engine, void *task, const void *node, void *inputs, void *queue);

struct evaluation {
    node_evaluator *evaluate;
    void *engine;
    void *task;
    const void *node;
    void *inputs;
    void *queue;
};

/* Exceptions pass through. If `forward` is 0, the node's work keeps the thread's own path. */
void backward_evaluate(const struct evaluation *call, cct_handle forward);

#endif
