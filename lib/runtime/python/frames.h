/* Walks the calling thread's chain of Python frames, between exit_guard_enter and its leave. */
#ifndef RUNTIME_PYTHON_FRAMES_H
#define RUNTIME_PYTHON_FRAMES_H

#include "lib/runtime/python/layout.h"

enum {
    /* A longer chain keeps its innermost links, and is cut. */
    MAX_PYTHON_FRAMES = 4096,
    MAX_PYTHON_KEY = 2 * MAX_PYTHON_FRAMES + 1,
};

/* Words that are equal for two chains only if the frames and their runs are, while no code dies. */
struct python_key {
    uint64_t hash;
    uint32_t length;
};

/* This is the hot path of every operation from Python. `words` has room for MAX_PYTHON_KEY. */
struct python_key python_key_of(python_object thread_state, uint64_t *words);

/*
 * One native call of the interpreter runs several frames: a run. Its anchor is an address in that
 * call's frame on the C stack.
 */
struct python_frame {
    python_object code;
    /* Of its instruction, in bytes. It is negative before the first. */
    int32_t offset;
    /* 3.9 has no anchors. There it counts the native calls that are inner to the frame's. */
    uintptr_t anchor;
};

struct python_stack {
    uint32_t depth;
    /* There are outer frames that cannot be read. */
    bool is_cut;
    /* Innermost first. */
    struct python_frame frames[MAX_PYTHON_FRAMES];
};

void python_stack_read(struct python_stack *stack, python_object thread_state);

#endif
