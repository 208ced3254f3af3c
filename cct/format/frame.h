/* One frame of a call path as profiles store it, and the one place that tells its kind. */
#ifndef CCT_FORMAT_FRAME_H
#define CCT_FORMAT_FRAME_H

#include <stdbool.h>
#include <stdint.h>

/* A 16-bit module over a 48-bit offset: one word, so that frames compare in one step. */
typedef uint64_t cct_frame;

enum {
    CCT_OFFSET_BITS = 48,
    CCT_NO_MODULE = 0,
    /* The numbers from here on are no modules. They are for cct_make_frame, to make other kinds. */
    CCT_MODULE_LIMIT = 0xFFF0,
    CCT_MARKER_HANDOVER = 0xFFF9,
    CCT_MARKER_PYTHON = 0xFFFA,
    CCT_MARKER_GRAPH_NODE = 0xFFFB,
    CCT_MARKER_OVERFLOW = 0xFFFC,
    CCT_MARKER_UNATTRIBUTED = 0xFFFD,
    CCT_MARKER_PARTIAL = 0xFFFE,
    CCT_MARKER_THREAD = 0xFFFF,
};

enum cct_frame_kind {
    /* An offset in a module's ELF file. No other kind makes a reader open a binary. */
    CCT_FRAME_NATIVE,
    /* An address outside every module, as in generated code. */
    CCT_FRAME_ABSOLUTE,
    /* A line of a Python function. Its offset is an index into the locations. */
    CCT_FRAME_PYTHON,
    /* The rest are markers, which stand for no code. The root of a thread slot, with its number. */
    CCT_FRAME_THREAD,
    CCT_FRAME_PARTIAL,
    CCT_FRAME_UNATTRIBUTED,
    CCT_FRAME_OVERFLOW,
    /* Begins work that another context made, and hangs under that: see cct_make_handover. */
    CCT_FRAME_HANDOVER,
    /* Never stored: readers put it between a graph's launch and the path that made a node. */
    CCT_FRAME_GRAPH_NODE,
    /* From a later writer. */
    CCT_FRAME_UNKNOWN,
};

/* What kind of work was made in one place and runs in another. */
enum cct_handover {
    /* A node of PyTorch's backward pass, which a forward operation made. */
    CCT_BACKWARD = 1,
    CCT_OMP_PARALLEL = 2,
    CCT_OMP_TASK = 3,
};

/* Added to a kind if the next frame is no call, but the start of the function that has the work. */
#define CCT_BODY_FOLLOWS 0x100U

static inline uint64_t cct_frame_offset(cct_frame frame)
{
    return frame & ((UINT64_C(1) << CCT_OFFSET_BITS) - 1);
}

/* An index into the modules only if cct_frame_has_module. */
static inline uint32_t cct_frame_module(cct_frame frame)
{
    return (uint32_t)(frame >> CCT_OFFSET_BITS);
}

static inline cct_frame cct_make_frame(uint32_t module, uint64_t offset)
{
    return (uint64_t)module << CCT_OFFSET_BITS | cct_frame_offset(offset);
}

static inline enum cct_frame_kind cct_frame_kind(cct_frame frame)
{
    switch (cct_frame_module(frame)) {
    case CCT_NO_MODULE:
        return CCT_FRAME_ABSOLUTE;
    case CCT_MARKER_PYTHON:
        return CCT_FRAME_PYTHON;
    case CCT_MARKER_HANDOVER:
        return CCT_FRAME_HANDOVER;
    case CCT_MARKER_THREAD:
        return CCT_FRAME_THREAD;
    case CCT_MARKER_PARTIAL:
        return CCT_FRAME_PARTIAL;
    case CCT_MARKER_UNATTRIBUTED:
        return CCT_FRAME_UNATTRIBUTED;
    case CCT_MARKER_OVERFLOW:
        return CCT_FRAME_OVERFLOW;
    case CCT_MARKER_GRAPH_NODE:
        return CCT_FRAME_GRAPH_NODE;
    default:
        return cct_frame_module(frame) < CCT_MODULE_LIMIT ? CCT_FRAME_NATIVE : CCT_FRAME_UNKNOWN;
    }
}

/* It is stored under the root of the thread that does the work. `creator` is a context. */
static inline cct_frame cct_make_handover(unsigned kind, uint32_t creator)
{
    return cct_make_frame(CCT_MARKER_HANDOVER, (uint64_t)kind << 32U | creator);
}

static inline enum cct_handover cct_handover_kind(cct_frame frame)
{
    return (enum cct_handover)(cct_frame_offset(frame) >> 32U & ~CCT_BODY_FOLLOWS);
}

static inline bool cct_body_follows(cct_frame frame)
{
    return cct_frame_kind(frame) == CCT_FRAME_HANDOVER && (frame >> 32U & CCT_BODY_FOLLOWS);
}

static inline uint32_t cct_handover_creator(cct_frame frame)
{
    return (uint32_t)frame;
}

/* For comparing paths, in which a creator is the frames above and no handle. */
static inline cct_frame cct_without_creator(cct_frame frame)
{
    bool is_handover = cct_frame_kind(frame) == CCT_FRAME_HANDOVER;
    return is_handover ? frame - cct_handover_creator(frame) : frame;
}

static inline bool cct_frame_has_module(cct_frame frame)
{
    return cct_frame_kind(frame) == CCT_FRAME_NATIVE;
}

static inline bool cct_frame_is_marker(cct_frame frame)
{
    return cct_frame_kind(frame) >= CCT_FRAME_THREAD;
}

#endif
