/* Decides whether the frame pointer leads from a frame without unwind tables to its caller. */
#ifndef RUNTIME_CAPTURE_FRAME_POINTER_H
#define RUNTIME_CAPTURE_FRAME_POINTER_H

#include "lib/runtime/capture/walk.h"

#define FRAME_POINTER_RULE                                                                         \
    ((struct frame_rule){2 * sizeof(uintptr_t), -2 * (int)sizeof(uintptr_t), FRAME_FROM_FP})

/* False if the register may be an outer frame's, or hold something else. */
bool has_own_frame_pointer(struct walk *walk, const struct origin *frame);

#endif
