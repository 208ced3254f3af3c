/* Turns the calling thread's stack into a context handle. */
#ifndef RUNTIME_CAPTURE_CAPTURE_H
#define RUNTIME_CAPTURE_CAPTURE_H

#include "cct/write/tree.h"
#include "lib/runtime/capture/path_cache.h"
#include "lib/runtime/os/loader.h"

struct capture {
    struct path_cache paths;
    struct sites sites;
    struct cct_tree tree;
    struct capture_scratch *scratch;
    uint32_t slot;
    bool fast;
    /* How many captures had to walk the stack, and how many of those needed libunwind. */
    uint64_t walks;
    uint64_t libunwind_walks;
};

void capture_init(struct capture *capture, struct cct_writer *writer, uint32_t slot, bool fast);

/* The paths stay good for the slot's next thread, but its stack lies elsewhere. */
static inline void capture_change_thread(struct capture *capture)
{
    capture->paths.stack_top = 0;
}

void capture_forget_code(struct capture *capture);
cct_handle capture_by_walking(struct capture *capture, const struct origin *origin);

/* Returns 0 when the path is new and cannot be stored. */
static inline cct_handle capture_context(struct capture *capture, const struct origin *origin)
{
    /* Another library may now lie where an unloaded one did, with the same return addresses. */
    if (capture->sites.may_go_stale && capture->sites.unloads != loader_unload_count())
        capture_forget_code(capture);
    cct_handle context = path_cache_find(&capture->paths, origin);
    return context ? context : capture_by_walking(capture, origin);
}

/* The context for device work whose call was not seen. */
cct_handle capture_unattributed(struct capture *capture);

#endif
