/* The result of walking a stack, by either unwinder. */
#ifndef RUNTIME_CAPTURE_STACK_H
#define RUNTIME_CAPTURE_STACK_H

#include "lib/runtime/capture/origin.h"
#include "lib/runtime/capture/sites.h"

enum {
    /* A deeper stack keeps its innermost frames, and is partial. */
    MAX_FRAMES = 4096
};

struct stack {
    uint32_t depth;
    /* Innermost first. */
    struct site sites[MAX_FRAMES];
};

enum walk_result {
    WALK_COMPLETE,
    WALK_PARTIAL,
    /* The rule walk met a frame that only libunwind can step over. */
    WALK_UNUSUAL,
    /* Out of memory or disk. */
    WALK_FAILED,
};

#endif
