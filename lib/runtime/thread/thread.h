/* A thread slot: one thread's tree and caches, passed on to another thread after it exits. */
#ifndef RUNTIME_THREAD_THREAD_H
#define RUNTIME_THREAD_THREAD_H

#include "lib/runtime/capture/capture.h"
#include "lib/runtime/os/quick_clock.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"

#include <stdalign.h>

enum thread_state {
    /* Also what a forked child finds in its parent's slots. */
    THREAD_UNATTACHED,
    THREAD_IDLE,
    THREAD_BUSY,
};

enum {
    RECENT_BITS = 10
};

/* Where a hint belongs among a thread's recent records. They are compared in full before use. */
static inline size_t recent_index(uint64_t a, uint64_t b)
{
    return cct_map_hash(a, b) >> (64U - RECENT_BITS);
}

struct thread {
    enum thread_state state;
    int saved_errno;
    int *errno_location;
    struct quick_clock clock;
    struct capture capture;
    /* For what lives as long as the slot. */
    struct cct_arena arena;
    /* How many threads have had the slot. */
    uint64_t generation;
    alignas(max_align_t) char locals[];
};

SECTION_BOUNDS(slot_local);

/* As PROCESS_LOCAL, but `name(thread)` gives a slot's, which its next thread finds as it was. */
#define SLOT_LOCAL(type, name)                                                                     \
    static __typeof__(type) *name(struct thread *thread)                                           \
    {                                                                                              \
        static __typeof__(type) place __attribute__((section("slot_local"), used));                \
        _Static_assert(alignof(type) <= alignof(max_align_t), "a slot aligns no further");         \
        return (void *)(thread->locals + OFFSET_IN_SECTION(slot_local, place));                    \
    }

/* The same for a header's inline functions. One file gives it its place, with PLACE_SLOT_LOCAL. */
#define INLINE_SLOT_LOCAL(type, name)                                                              \
    __attribute__((visibility("hidden"))) extern __typeof__(type) name##_place;                    \
    static inline __typeof__(type) *name(struct thread *thread)                                    \
    {                                                                                              \
        return (void *)(thread->locals + OFFSET_IN_SECTION(slot_local, name##_place));             \
    }
#define PLACE_SLOT_LOCAL(name)                                                                     \
    __typeof__(name##_place) name##_place __attribute__((section("slot_local")))

static inline struct cct_writer *thread_writer(const struct thread *thread)
{
    return thread->capture.tree.writer;
}

/* Initial-exec, because in a loaded library the other models call malloc on first use. */
extern _Thread_local struct thread *this_thread __attribute__((tls_model("initial-exec")));

/* While this is set, an exiting thread keeps its slot for another destructor, which clears it. */
extern _Thread_local bool thread_holds_slot __attribute__((tls_model("initial-exec")));

struct thread *thread_attach(void);

/* A slot that no thread has yet, or NULL. Its number matters only if it is to capture paths. */
struct thread *thread_make_slot(struct cct_writer *writer, uint32_t number);

/*
 * Claims the calling thread's slot until thread_leave, which also restores errno. NULL if nothing
 * can be recorded, or if the slot is claimed: we were re-entered from a signal handler or malloc.
 */
HOT struct thread *thread_enter(void)
{
    struct thread *thread = this_thread;
    if (__builtin_expect(!thread || thread->state != THREAD_IDLE, 0)) {
        thread = thread_attach();
        if (!thread)
            return NULL;
    }
    thread->state = THREAD_BUSY;
    atomic_signal_fence(memory_order_seq_cst);
    thread->saved_errno = *thread->errno_location;
    return thread;
}

/* The same for an operation, which is counted as dropped if the slot cannot be claimed. */
static inline struct thread *thread_enter_or_drop(void)
{
    struct thread *thread = thread_enter();
    if (!thread)
        process_lose(CCT_LOSS_DROPPED, 1);
    return thread;
}

static inline void thread_leave(struct thread *thread)
{
    *thread->errno_location = thread->saved_errno;
    atomic_signal_fence(memory_order_seq_cst);
    thread->state = THREAD_IDLE;
}

#endif
