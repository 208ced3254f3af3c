/* Makes the path that the author would draw from a thread's native and Python stacks. */
#ifndef RUNTIME_CAPTURE_WEAVE_H
#define RUNTIME_CAPTURE_WEAVE_H

#include "lib/runtime/capture/handover.h"
#include "lib/runtime/capture/stack.h"
#include "lib/runtime/python/frames.h"

struct strands {
    const struct stack *native;
    bool is_native_complete;
    const struct python_stack *python;
    /* What the profile has for each Python frame. */
    const cct_frame *python_frames;
    struct handover handover;
};

enum {
    /* With a path's head, a gap, and another for a recursion of tasks. */
    MAX_WOVEN_FRAMES = MAX_FRAMES + MAX_PYTHON_FRAMES + 5
};

/* It is filled from its end, so that the outermost frame is at `first`. */
struct woven_path {
    uint32_t first;
    bool is_partial;
    cct_frame frames[MAX_WOVEN_FRAMES];
};

/* What a stored path has before the stack's frames. Only the root is always there. */
struct path_head {
    cct_frame root;
    cct_frame handover;
    cct_frame body;
};

void weave(struct woven_path *path, const struct strands *strands);
void weave_head(struct woven_path *path, const struct path_head *head);

#endif
