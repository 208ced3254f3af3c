/* Turns the calling thread's stack into a context handle. */
#ifndef RUNTIME_CAPTURE_CAPTURE_H
#define RUNTIME_CAPTURE_CAPTURE_H

#include "cct/base/hot.h"
#include "cct/write/tree.h"
#include "lib/runtime/capture/creators.h"
#include "lib/runtime/capture/mixed_cache.h"
#include "lib/runtime/capture/path_cache.h"
#include "lib/runtime/capture/weave.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/output/unloading.h"
#include "lib/runtime/python/exit_guard.h"

/*
 * A native path that was first seen with Python frames or a handover has no context of its own.
 * The path cache has a number for it instead, from this one up, which is above every handle.
 */
#define NUMBERED_PATH (UINT32_C(1) << 31U)

struct capture {
    struct path_cache paths;
    struct mixed_cache mixed;
    struct frame_reader reader;
    struct sites sites;
    struct cct_tree tree;
    struct capture_scratch *scratch;
    uint32_t slot;
    uint32_t numbered_paths;
    bool fast;
    /* The creator of the thread that has walked the remembered paths. */
    cct_frame thread_creator;
    /* How many captures had to walk the stack, and how many of those needed libunwind. */
    uint64_t walks;
    uint64_t libunwind_walks;
};

/* Without a writer it serves only capture_creator. */
void capture_init(struct capture *capture, struct cct_writer *writer, uint32_t slot, bool fast);

/* The paths stay good for the slot's next thread, but its stack lies elsewhere. */
void capture_change_thread(struct capture *capture);

void capture_forget_code(struct capture *capture);

/* Another library may now lie where an unloaded one did, with the same return addresses. */
void capture_check_unloads(struct capture *capture);

/* `native` is what the path cache has, or 0. */
cct_handle capture_further(struct capture *capture, const struct origin *origin, uint32_t native);

/* Returns 0 when the path is new and cannot be stored. */
HOT cct_handle capture_context(struct capture *capture, const struct origin *origin)
{
    if (unlikely(capture->sites.may_go_stale && capture->sites.mark != unloading_begun))
        capture_check_unloads(capture);
    uint32_t native = path_cache_find(&capture->paths, origin);
    bool is_all = native && native < NUMBERED_PATH && !python.layout && !this_handover.frame;
    return is_all ? native : capture_further(capture, origin, native);
}

/* The making of a region, a task or a thread. */
struct creation {
    struct origin origin;
    /* An enum cct_handover, or THREAD_CREATION. */
    uint8_t kind;
    /* As struct creator has it. */
    uintptr_t body;
    /* As work_entry_cut takes it. */
    uintptr_t exit_frame;
};

static inline uint64_t creation_key(const struct creation *creation)
{
    return (uint64_t)creation->body << 8U | creation->kind;
}

/*
 * The frame to hand over, or 0 if the work is to count as part of what makes it. `native` is what
 * the path cache has. The caller sees to capture_forget_code when a library has been unloaded.
 */
cct_frame capture_creator(struct capture *capture, const struct creation *creation,
                          uint32_t native);

/* The context for device work whose call was not seen. */
cct_handle capture_unattributed(struct capture *capture);

#endif
