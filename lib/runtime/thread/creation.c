/* Each thread that makes work has a capture without a writer, and passes it on when it exits. */
#include "lib/runtime/thread/creation.h"

#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/output/unloading.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/process/settings.h"

enum {
    RECENT_CREATOR_BITS = 6
};

/* Without Python, these three decide the creator. */
struct recent {
    uint32_t native;
    cct_frame handover;
    uint64_t key;
    cct_frame creator;
};

/* A forked child finds it zeroed. */
struct creating {
    bool is_ready;
    /* What the remembered paths were walked with. */
    const struct cct_writer *writer;
    uint64_t changes;
    struct creating *next_free;
    struct capture capture;
    struct recent recent[1U << RECENT_CREATOR_BITS];
};

struct spares {
    struct cct_lock lock;
    struct creating *first;
};

PROCESS_LOCAL(struct spares, spares)

static _Thread_local struct {
    struct creating *creating;
    /* A signal handler, or an allocator that we call, may start a thread. */
    bool is_busy;
} own __attribute__((tls_model("initial-exec")));

static pthread_key_t exit_key;
static bool has_exit_key;

static void release(void *data)
{
    struct creating *creating = data;
    if (own.is_busy || !creating->is_ready)
        return;
    own.creating = NULL;
    cct_lock(&spares()->lock);
    creating->next_free = spares()->first;
    spares()->first = creating;
    cct_unlock(&spares()->lock);
}

static void watch_threads(void)
{
    has_exit_key = pthread_key_create(&exit_key, release) == 0;
}

static void bring_up_to_date(struct creating *creating)
{
    creating->changes = unloading_begun + unloading_count + profiles_opened;
    if (!creating->capture.sites.may_go_stale && creating->writer == process_writer())
        return;
    creating->writer = process_writer();
    capture_forget_code(&creating->capture);
    memset(creating->recent, 0, sizeof creating->recent);
}

static struct creating *take(void)
{
    cct_lock(&spares()->lock);
    struct creating *creating = spares()->first;
    if (creating)
        spares()->first = creating->next_free;
    cct_unlock(&spares()->lock);
    if (!creating && (creating = process_private_pages(sizeof *creating)))
        capture_init(&creating->capture, NULL, 0, settings()->fast_unwinder);
    return creating;
}

static struct creating *attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_threads);
    struct creating *creating = process_locals_create() ? take() : NULL;
    if (!creating)
        return NULL;
    if (!creating->capture.fast)
        libunwind_load();
    capture_change_thread(&creating->capture);
    creating->is_ready = true;
    bring_up_to_date(creating);
    if (has_exit_key)
        pthread_setspecific(exit_key, creating);
    own.creating = creating;
    return creating;
}

/* The loader's own count has a lock, for which every task of every thread would wait. */
static bool is_up_to_date(const struct creating *creating)
{
    return creating && creating->is_ready &&
           creating->changes == unloading_begun + unloading_count + profiles_opened;
}

static struct recent *recent_place(struct creating *creating, uint32_t native, uint64_t key)
{
    uint64_t hash = cct_map_hash(this_handover.frame + key, native);
    return &creating->recent[hash >> (64U - RECENT_CREATOR_BITS)];
}

__attribute__((noinline)) static cct_frame capture_slowly(const struct creation *creation,
                                                          uint32_t native)
{
    /* A forked child tries the loader's lock only for GPU work. */
    if (!loader_is_safe())
        return creators_unknown(creation->kind);
    KEEP_ERRNO;
    struct creating *creating = own.creating && own.creating->is_ready ? own.creating : attach();
    if (!creating)
        return creators_unknown(creation->kind);
    if (!is_up_to_date(creating)) {
        bring_up_to_date(creating);
        native = path_cache_find(&creating->capture.paths, &creation->origin);
    }
    cct_frame creator = capture_creator(&creating->capture, creation, native);
    uint64_t key = creation_key(creation);
    if (native && !python.layout)
        *recent_place(creating, native, key) =
            (struct recent){native, this_handover.frame, key, creator};
    return creator;
}

/* An empty task takes a few dozen nanoseconds, so this is as hot as a launch. */
static cct_frame find_creator(const struct creation *creation)
{
    struct creating *creating = own.creating;
    uint32_t native =
        is_up_to_date(creating) ? path_cache_find(&creating->capture.paths, &creation->origin) : 0;
    if (!native || python.layout)
        return capture_slowly(creation, native);
    uint64_t key = creation_key(creation);
    const struct recent *recent = recent_place(creating, native, key);
    bool is_known =
        recent->native == native && recent->handover == this_handover.frame && recent->key == key;
    return is_known ? recent->creator : capture_slowly(creation, native);
}

cct_frame creation_capture(const struct creation *creation)
{
    if (own.is_busy)
        return creators_unknown(creation->kind);
    own.is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    cct_frame creator = find_creator(creation);
    atomic_signal_fence(memory_order_seq_cst);
    own.is_busy = false;
    return creator;
}
