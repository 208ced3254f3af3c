/* One thread slot's calling-context tree, stored in the profile as trace nodes. */
#ifndef CCT_WRITE_TREE_H
#define CCT_WRITE_TREE_H

#include "cct/write/writer.h"

/* Belongs to one thread at a time. Looking up a known path takes no lock. */
struct cct_tree {
    struct cct_writer *writer;
    /* (caller, first frame) of each trace: its first handle, its slot count and its frames. */
    struct cct_map traces;
    /* Its overflow node, or 0 until that is needed. */
    cct_handle overflow;
};

/*
 * The context reached from `caller` through `frames`, outermost first, added if it is new.
 * A root has caller 0. Past the writer's limit a new path gives the overflow node instead.
 * Returns 0 while the profile cannot grow.
 */
cct_handle cct_tree_insert(struct cct_tree *tree, cct_handle caller, const cct_frame *frames,
                           uint32_t count);

/* The overflow node, which lies under `root` if that is a thread slot's. 0 if there is no room. */
cct_handle cct_tree_overflow(struct cct_tree *tree, cct_frame root);

#endif
