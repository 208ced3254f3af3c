/* Each thread that makes work has a capture without a writer, and passes it on when it exits. */
#include "lib/runtime/thread/creation.h"

#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/output/unloading.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/process/settings.h"

#include <errno.h>

/* A forked child finds it zeroed. */
struct creating {
    /* NULL until the capture is ready. */
    int *errno_location;
    /* What the remembered paths were walked with. */
    const struct cct_writer *writer;
    uint64_t unloads;
    struct creating *next_free;
    struct capture capture;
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
    if (own.is_busy || !creating->errno_location)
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

__attribute__((noinline)) static struct creating *attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    KEEP_ERRNO;
    pthread_once(&once, watch_threads);
    struct creating *creating = process_locals_create() ? take() : NULL;
    if (!creating)
        return NULL;
    if (!creating->capture.fast)
        libunwind_load();
    capture_change_thread(&creating->capture);
    creating->errno_location = &errno;
    if (has_exit_key)
        pthread_setspecific(exit_key, creating);
    own.creating = creating;
    return creating;
}

/* The loader's own count has a lock, for which every task of every thread would wait. */
static void forget_outdated(struct creating *creating)
{
    uint64_t unloads = creating->capture.sites.may_go_stale ? unloading_count : creating->unloads;
    const struct cct_writer *writer = creating->writer ? creating->writer : process_writer();
    if (unloads != creating->unloads || writer != creating->writer) {
        capture_forget_code(&creating->capture);
        creating->unloads = unloads;
        creating->writer = writer;
    }
}

static cct_frame capture_with(struct creating *creating, const struct creation *creation)
{
    int saved_errno = *creating->errno_location;
    forget_outdated(creating);
    cct_frame frame = capture_creator(&creating->capture, creation);
    *creating->errno_location = saved_errno;
    return frame;
}

cct_frame creation_capture(const struct creation *creation)
{
    if (own.is_busy)
        return creators_unknown(creation->kind);
    own.is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    struct creating *creating = own.creating;
    if (!creating || !creating->errno_location)
        creating = attach();
    cct_frame frame =
        creating ? capture_with(creating, creation) : creators_unknown(creation->kind);
    atomic_signal_fence(memory_order_seq_cst);
    own.is_busy = false;
    return frame;
}
