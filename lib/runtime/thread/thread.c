/* Gives each thread a slot on its first operation, and takes it back when the thread exits. */
#include "lib/runtime/thread/thread.h"

#include "lib/runtime/process/settings.h"

#include <errno.h>

_Thread_local struct thread *this_thread;

/* Stands in while a thread attaches, and for good in a process that cannot record. */
static struct thread no_slot = {.state = THREAD_BUSY};

static pthread_key_t exit_key;
static bool have_exit_key;

static void release_slot(void *unused)
{
    (void)unused;
    struct thread *thread = this_thread;
    struct process *process = process_current();
    /* A slot left busy by a jump out of a signal handler may be half updated. */
    if (!process || !thread || thread->state != THREAD_IDLE)
        return;
    this_thread = &no_slot;
    cct_lock(&process->lock);
    thread->next_free = process->free_threads;
    process->free_threads = thread;
    cct_unlock(&process->lock);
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

static struct thread *take_slot(struct process *process)
{
    cct_lock(&process->lock);
    struct thread *thread = process->free_threads;
    if (thread) {
        process->free_threads = thread->next_free;
    } else {
        thread = process_private_pages(sizeof *thread);
        if (thread)
            capture_init(&thread->capture, &process->writer, process->thread_slots++,
                         settings()->fast_unwinder);
    }
    cct_unlock(&process->lock);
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
    struct process *process = process_start();
    struct thread *thread = process ? take_slot(process) : NULL;
    if (thread) {
        if (have_exit_key)
            pthread_setspecific(exit_key, thread);
        capture_change_thread(&thread->capture);
        thread->sequence = (struct sequence){0};
        thread->errno_location = &errno;
        thread->state = THREAD_IDLE;
    }
    errno = saved_errno;
    atomic_signal_fence(memory_order_seq_cst);
    if (process)
        this_thread = thread;
    return thread;
}
