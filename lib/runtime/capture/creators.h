/*
 * The paths at which OpenMP regions, tasks and threads were made. Most never lead to GPU work, and
 * many come before the first, so they are kept in memory, and reach the profile only when needed.
 * All threads share them: a path that each of many threads had for itself would multiply by their
 * number with every level of tasks.
 */
#ifndef RUNTIME_CAPTURE_CREATORS_H
#define RUNTIME_CAPTURE_CREATORS_H

#include "cct/base/pages.h"
#include "cct/format/frame.h"

enum {
    /* In place of a frame's module. The offset is the address of a creator. */
    MARKER_CREATOR = CCT_MODULE_LIMIT,
    /* Beside the values of enum cct_handover. */
    THREAD_CREATION = 0,
};

struct creator {
    /* The handover under which it ran, or 0. */
    cct_frame parent;
    /* The function that runs the work, or 0 if the runtime does not tell. */
    uintptr_t body;
    /* The creator of the thread at which its path starts, or 0. */
    cct_frame thread;
    /* Tells its place in the code, whatever its parent is. */
    uint64_t site;
    uint32_t count;
    uint16_t depth;
    uint8_t kind;
    /* Its path has a gap, or that of a creator above it. */
    bool is_partial;
    /* Outermost first, as a capture without a writer has them. */
    cct_frame frames[];
};

static inline bool frame_is_creator(cct_frame frame)
{
    return cct_frame_module(frame) == MARKER_CREATOR;
}

/* NULL for any other kind of frame. */
static inline const struct creator *creator_of(cct_frame frame)
{
    return frame_is_creator(frame) ? (const struct creator *)cct_frame_offset(frame) : NULL;
}

/* For work whose creator's path could not be kept. */
cct_frame creators_unknown(unsigned kind);

/*
 * The frame of the one creator that equals `draft`, which has its parent, body, thread, kind and
 * frames, and room for one frame more. The draft is used up.
 */
cct_frame creators_add(struct cct_arena *arena, struct creator *draft);

#endif
