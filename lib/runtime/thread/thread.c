/* Gives each thread a slot on its first operation, and takes it back when the thread exits. */
#include "lib/runtime/thread/thread.h"

#include "lib/runtime/process/settings.h"
#include "lib/runtime/thread/start.h"

#include <errno.h>

struct slots {
    struct cct_lock lock;
    struct thread *free;
    uint32_t count;
};

PROCESS_LOCAL(struct slots, slots)
SLOT_LOCAL(struct thread *, next_free)

_Thread_local struct thread *this_thread;
_Thread_local bool thread_holds_slot;

/* Stands in while a thread attaches, and for good in a process that cannot record. */
static struct thread no_slot = {.state = THREAD_BUSY};

static pthread_key_t exit_key;
static bool have_exit_key;

static void release_slot(void *unused)
{
    (void)unused;
    struct thread *thread = this_thread;
    /* A slot left busy by a jump out of a signal handler may be half updated. */
    if (!process_writer() || !thread || thread->state != THREAD_IDLE)
        return;
    if (thread_holds_slot) {
        pthread_setspecific(exit_key, thread);
        return;
    }
    this_thread = &no_slot;
    cct_lock(&slots()->lock);
    *next_free(thread) = slots()->free;
    slots()->free = thread;
    cct_unlock(&slots()->lock);
    this_thread = NULL;
}

static void forget_parent(void)
{
    this_thread = NULL;
}

static void watch_threads(void)
{
    have_exit_key = pthread_key_create(&exit_key, release_slot) == 0;
    pthread_atfork(NULL, NULL, forget_parent);
}

struct thread *thread_make_slot(struct cct_writer *writer, uint32_t number)
{
    struct thread *thread = process_private_pages(sizeof *thread + SECTION_SIZE(slot_local));
    if (thread)
        capture_init(&thread->capture, writer, number, settings()->fast_unwinder);
    return thread;
}

static struct thread *take_slot(struct cct_writer *writer)
{
    cct_lock(&slots()->lock);
    struct thread *thread = slots()->free;
    if (thread) {
        slots()->free = *next_free(thread);
    } else {
        thread = thread_make_slot(writer, slots()->count);
        slots()->count += thread != NULL;
    }
    cct_unlock(&slots()->lock);
    return thread;
}

struct thread *thread_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (this_thread && this_thread->state == THREAD_BUSY)
        return NULL;
    this_thread = &no_slot;
    atomic_signal_fence(memory_order_seq_cst);

    int saved_errno = errno;
    pthread_once(&once, watch_threads);
    struct cct_writer *writer = process_start();
    struct thread *thread = writer ? take_slot(writer) : NULL;
    if (thread) {
        if (have_exit_key)
            pthread_setspecific(exit_key, thread);
        capture_change_thread(&thread->capture);
        thread->generation++;
        thread->errno_location = &errno;
        thread->state = THREAD_IDLE;
    }
    errno = saved_errno;
    atomic_signal_fence(memory_order_seq_cst);
    if (writer)
        this_thread = thread;
    return thread;
}
