/* What both unwinders do at each frame: describe it, even without unwind tables, and step over. */
#ifndef RUNTIME_CAPTURE_FRAME_STEP_H
#define RUNTIME_CAPTURE_FRAME_STEP_H

#include "lib/runtime/capture/walk.h"

/*
 * As sites_describe, and with what only this stack can tell: that a fiber starts here, or that the
 * frame pointer leads on. `frame->pc` may be null. False when out of memory or disk.
 */
bool frame_describe(struct walk *walk, const struct origin *frame, bool exact, struct site *site);

/*
 * Trusts no address until it has probed it. False if the rule leads off the stack. `link` is the
 * link register of a frame that was interrupted, and otherwise 0.
 */
bool frame_step_to_caller(struct origin *frame, struct frame_rule rule, uintptr_t link,
                          struct probe *probe);

/* From a FRAME_SIGNAL to the frame that was interrupted. */
bool frame_step_over_signal(struct origin *frame, uintptr_t *link, struct probe *probe);

#endif
