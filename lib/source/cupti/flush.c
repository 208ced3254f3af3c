/*
 * CUPTI's own periodic flush delivers only full buffers, so we keep a timer thread. It also makes
 * the last flush: exit may come from a signal handler, on a thread that holds a lock of CUPTI's,
 * of malloc's or of ours.
 */
#include "lib/source/cupti/flush.h"

#include "lib/runtime/flush.h"
#include "lib/runtime/patience.h"
#include "lib/runtime/thread.h"
#include "lib/runtime/warn.h"
#include "lib/source/cupti/activity.h"
#include "lib/source/cupti/library.h"

#include <semaphore.h>
#include <unistd.h>

#define PERIOD_NS (250 * CCT_NS_PER_MS)

/* Held during a flush, so that no timed one is under way once CUDA starts to shut down. */
static struct cct_lock timer_lock;
static _Atomic bool has_timer;
static sem_t wake_timer;
static _Atomic bool forced_flush_is_due;
static _Atomic bool exiting;
static _Atomic pid_t driver_pid;
static _Atomic pthread_t flushed_by;

/* Flushing in a forked child hangs. */
static bool may_flush(void)
{
    return getpid() == driver_pid;
}

/* The lock also makes the program's flush wait for records that the timer's is delivering. */
static void flush_finished_work(void)
{
    if (!may_flush() || exiting)
        return;
    cct_lock(&timer_lock);
    if (!exiting)
        cupti.ActivityFlushAll(0);
    cct_unlock(&timer_lock);
}

static void flush_everything(void)
{
    cct_lock(&timer_lock);
    cupti.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cct_unlock(&timer_lock);
    forced_flush_is_due = false;
}

static void *run_timer(void *unused)
{
    for (;;) {
        int64_t next = (int64_t)cct_clock_ns(CLOCK_REALTIME) + PERIOD_NS;
        struct timespec deadline = {next / CCT_NS_PER_SECOND, next % CCT_NS_PER_SECOND};
        if (sem_timedwait(&wake_timer, &deadline) == 0)
            flush_everything();
        else
            flush_finished_work();
    }
    return unused;
}

/* Waits for as long as buffers keep coming. */
static bool await_forced_flush(void)
{
    uint64_t buffers;
    do {
        buffers = activity_buffers_received;
        uint64_t deadline = cct_now_ns() + PATIENCE_NS;
        while (forced_flush_is_due && nap_before(deadline))
            continue;
    } while (forced_flush_is_due && buffers != activity_buffers_received);
    return !forced_flush_is_due;
}

static void flush_at_exit(void)
{
    if (!may_flush())
        return;
    exiting = true;
    forced_flush_is_due = true;
    if (has_timer)
        sem_post(&wake_timer);
    else
        flush_everything();
    if (await_forced_flush())
        flushed_by = pthread_self();
    else
        warn_line("the last device times are lost: CUPTI did not finish a flush");
}

void flush_expect_records(void)
{
    flush_again_at_exit(&flushed_by, flush_at_exit);
}

/* Not forced: that would take the times from other contexts' running kernels. */
void flush_before_teardown(void)
{
    if (may_flush() && !exiting)
        cupti.ActivityFlushAll(0);
}

void flush_start(void)
{
    pthread_t timer;
    driver_pid = getpid();
    sem_init(&wake_timer, 0, 0);
    has_timer = thread_start_own(&timer, run_timer, NULL);
    if (has_timer) {
        pthread_setname_np(timer, "gpucct-flush");
        pthread_detach(timer);
    } else {
        warn_line("device times may arrive only at exit: cannot start a thread");
    }
    flush_register(flush_finished_work);
    atexit(flush_at_exit);
}
