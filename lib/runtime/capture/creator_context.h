/* Puts a creator's path into the profile, when work that it made first calls the GPU. */
#ifndef RUNTIME_CAPTURE_CREATOR_CONTEXT_H
#define RUNTIME_CAPTURE_CREATOR_CONTEXT_H

#include "cct/write/tree.h"
#include "lib/runtime/capture/creators.h"
#include "lib/runtime/capture/weave.h"

/* What the calling thread's slot lends for that. */
struct path_store {
    struct cct_tree *tree;
    struct sites *sites;
    /* Is overwritten. */
    struct woven_path *path;
    cct_frame root;
};

/* Stores that a thread with this creator has had the context. Either may be 0. */
void creator_note_thread(const struct path_store *store, cct_frame creator, cct_handle context);

/* The frames with which the profile begins the work of a handover's frame. */
struct path_head creator_path_head(const struct path_store *store, cct_frame handover);

#endif
