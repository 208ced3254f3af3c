/* What becomes of a stack that has been walked: a context in the profile, or a creator. */
#ifndef RUNTIME_CAPTURE_NEW_PATH_H
#define RUNTIME_CAPTURE_NEW_PATH_H

#include "lib/runtime/capture/creator_context.h"
#include "lib/runtime/capture/path_step.h"
#include "lib/runtime/python/locations.h"

#include <stdalign.h>

/* Too large for a small thread stack. Only the pages that a thread's depth reaches are touched. */
struct capture_scratch {
    /* A creation adds one word. */
    uint64_t key_words[MAX_PYTHON_KEY + 1];
    struct stack stack;
    struct python_stack python;
    cct_frame python_frames[MAX_PYTHON_FRAMES];
    code_counter counters[MAX_PYTHON_FRAMES];
    struct locations locations;
    struct woven_path path;
    path_step steps[MAX_FRAMES * MAX_STEPS_OF_FRAME];
    struct cct_arena creators;
    alignas(struct creator) char draft[sizeof(struct creator) + sizeof(struct woven_path)];
};

/* Each partial path is counted, and so must be walked again: it clears `is_rememberable`. */
cct_handle new_path_store(struct capture_scratch *scratch, bool is_complete,
                          const struct path_store *store, bool *is_rememberable);

/* For work that counts as part of what makes it. The caches cannot hold 0. */
#define NO_CREATOR UINT64_C(1)

/* A creator's frame, NO_CREATOR, or 0 for a thread's creator that cannot be kept. */
cct_frame new_path_keep(struct capture_scratch *scratch, bool is_complete, uint8_t kind,
                        uintptr_t body);

#endif
