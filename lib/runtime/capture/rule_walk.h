/* Walks the stack with cached frame rules. */
#ifndef CAPTURE_RULE_WALK_H
#define CAPTURE_RULE_WALK_H

#include "lib/runtime/capture/stack.h"

enum walk_result rule_walk(struct stack *stack, struct sites *sites, const struct origin *origin);

#endif
