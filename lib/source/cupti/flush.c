/* CUPTI's own periodic flush delivers only full buffers, so we keep a timer thread. */
#include "lib/source/cupti/flush.h"

#include "cct/clock.h"
#include "lib/runtime/flush.h"
#include "lib/runtime/thread.h"
#include "lib/runtime/warn.h"
#include "lib/source/cupti/library.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define PERIOD_NS (250 * CCT_NS_PER_MS)

/* Held during a timed flush, so that none is under way once CUDA starts to shut down. */
static pthread_mutex_t timer_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool exiting;
static _Atomic pid_t driver_pid;
/* The thread that is running the exit handlers, from one flush until the next is arranged. */
static _Atomic pthread_t flushed_by;

/* Flushing in a forked child hangs. */
static bool may_flush(void)
{
    return getpid() == driver_pid;
}

/* The lock also makes the program's flush wait for records that the timer's is delivering. */
static void flush_finished_work(void)
{
    if (!may_flush())
        return;
    pthread_mutex_lock(&timer_lock);
    if (!exiting)
        cupti.ActivityFlushAll(0);
    pthread_mutex_unlock(&timer_lock);
}

static void *flush_periodically(void *unused)
{
    while (!exiting) {
        nanosleep(&(struct timespec){.tv_nsec = PERIOD_NS}, NULL);
        flush_finished_work();
    }
    return unused;
}

static void flush_at_exit(void)
{
    if (!may_flush())
        return;
    exiting = true;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 2;
    if (pthread_mutex_timedlock(&timer_lock, &deadline) != 0) {
        warn_line("the last device times are lost: CUPTI did not finish a flush");
        return;
    }
    cupti.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_unlock(&timer_lock);
    flushed_by = pthread_self();
}

/* A handler that is registered during exit runs next, and so still before CUDA's teardown. */
void flush_expect_records(void)
{
    if (exiting && pthread_equal(flushed_by, pthread_self())) {
        flushed_by = 0;
        atexit(flush_at_exit);
    }
}

/* Not forced: that would take the times from other contexts' running kernels. */
void flush_before_teardown(void)
{
    if (may_flush() && !exiting)
        cupti.ActivityFlushAll(0);
}

void flush_start(void)
{
    driver_pid = getpid();
    flush_register(flush_finished_work);
    atexit(flush_at_exit);

    pthread_t timer;
    if (thread_start_own(&timer, flush_periodically, NULL)) {
        pthread_setname_np(timer, "gpucct-flush");
        pthread_detach(timer);
    } else {
        warn_line("device times may arrive only at exit: cannot start a thread");
    }
}
