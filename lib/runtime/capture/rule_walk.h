/* Walks the stack with cached frame rules. */
#ifndef RUNTIME_CAPTURE_RULE_WALK_H
#define RUNTIME_CAPTURE_RULE_WALK_H

#include "lib/runtime/capture/stack.h"

enum walk_result rule_walk(struct stack *stack, struct sites *sites, const struct origin *origin);

#endif
