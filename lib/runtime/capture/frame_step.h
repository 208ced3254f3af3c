/* What both unwinders do at each frame: describe it, even without unwind tables, and step over. */
#ifndef RUNTIME_CAPTURE_FRAME_STEP_H
#define RUNTIME_CAPTURE_FRAME_STEP_H

#include "cct/base/hot.h"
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
HOT bool frame_step_to_caller(struct origin *frame, struct frame_rule rule, uintptr_t link,
                              struct probe *probe)
{
    uintptr_t cfa =
        (rule.base == FRAME_FROM_SP ? frame->sp : frame->fp) + (uintptr_t)rule.cfa_offset;
    uintptr_t saved_fp = rule.fp_offset ? cfa + (uintptr_t)rule.fp_offset : 0;
    if (rule.base == FRAME_REALIGNED) {
        saved_fp = frame->fp + (uintptr_t)rule.fp_offset;
        if (!probe_read(probe, cfa, &cfa))
            return false;
    }
    uintptr_t word = link;
    bool is_above = rule.return_offset ? cfa > frame->sp : cfa >= frame->sp && link;
    if (!is_above || (saved_fp && !probe_read(probe, saved_fp, &frame->fp)) ||
        (rule.return_offset && !probe_read(probe, cfa + (uintptr_t)rule.return_offset, &word)))
        return false;
    frame->sp = cfa;
    frame->pc = return_address_in(word);
    return true;
}

/* From a FRAME_SIGNAL to the frame that was interrupted. */
bool frame_step_over_signal(struct origin *frame, uintptr_t *link, struct probe *probe);

#endif
