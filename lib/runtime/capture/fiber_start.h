/* Tells the start of a fiber's stack from a stack that is broken off. */
#ifndef RUNTIME_CAPTURE_FIBER_START_H
#define RUNTIME_CAPTURE_FIBER_START_H

#include "lib/runtime/capture/walk.h"

/* For a frame from which no walk can go on: whether it is the first of a stack of its own. */
bool is_first_frame_of_fiber(struct walk *walk, const struct origin *frame);

#endif
