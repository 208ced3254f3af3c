/*
 * Decides whether the frame pointer leads from a frame without unwind tables to its caller. Each
 * architecture has a file.
 */
#ifndef RUNTIME_CAPTURE_FRAME_POINTER_H
#define RUNTIME_CAPTURE_FRAME_POINTER_H

#include "lib/runtime/capture/walk.h"

enum {
    /* The frame pointer leads to the caller's, and the return address lies just above that. */
    FRAME_RECORD_SIZE = 2 * sizeof(uintptr_t),
    LARGEST_POINTER_FRAME = 256 << 10,
    FURTHEST_PROLOGUE = 32 << 10,
};

/* No rule if the register may be an outer frame's, or hold something else. */
struct frame_rule frame_pointer_rule(struct walk *walk, const struct origin *frame);

/* For a frame whose record lies so far below its caller's stack pointer. */
static inline struct frame_rule frame_record_rule(int32_t depth)
{
    return (struct frame_rule){depth, -depth, (int32_t)sizeof(uintptr_t) - depth,
                               .base = FRAME_FROM_FP};
}

static inline bool frame_may_have_record(const struct origin *frame)
{
    return frame->fp - frame->sp <= LARGEST_POINTER_FRAME && frame->fp % sizeof(uintptr_t) == 0;
}

/* Some fibers start with no address. */
static inline bool frame_record_leads_to_code(struct walk *walk, const struct origin *frame)
{
    uintptr_t pc;
    return probe_read(&walk->probe, frame->fp + sizeof pc, &pc) &&
           (pc == 0 || is_poison(pc) || code_map_has(&walk->sites->code, strip_signature(pc)));
}

#endif
