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

/* 0 if its path is not known, or cannot be stored. */
cct_handle creator_context(const struct path_store *store, const struct creator *creator);

/* The frames with which the profile begins the work of a handover's frame. */
struct path_head creator_path_head(const struct path_store *store, cct_frame handover);

#endif
