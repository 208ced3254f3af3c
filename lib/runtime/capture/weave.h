/* Makes the path that the author would draw from a thread's native and Python stacks. */
#ifndef RUNTIME_CAPTURE_WEAVE_H
#define RUNTIME_CAPTURE_WEAVE_H

#include "lib/runtime/capture/stack.h"
#include "lib/runtime/python/frames.h"

/*
 * Work that another context made. While `frame` is not 0, a path is that frame and then what lies
 * wholly below `stack_limit` on the stack.
 */
struct handover {
    cct_frame frame;
    uintptr_t stack_limit;
};

struct strands {
    const struct stack *native;
    bool is_native_complete;
    const struct python_stack *python;
    /* What the profile has for each Python frame. */
    const cct_frame *python_frames;
    struct handover handover;
};

enum {
    /* With markers for the thread, a handover and a gap. */
    MAX_WOVEN_FRAMES = MAX_FRAMES + MAX_PYTHON_FRAMES + 3
};

/* It is filled from its end, so that the outermost frame is at `first`. */
struct woven_path {
    uint32_t first;
    bool is_partial;
    cct_frame frames[MAX_WOVEN_FRAMES];
};

void weave(struct woven_path *path, const struct strands *strands, cct_frame root);

#endif
