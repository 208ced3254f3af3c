/*
 * CUPTI's own periodic flush delivers only full buffers, so we keep a timer thread. It also makes
 * the last flush: exit may come from a signal handler, on a thread that holds a lock of CUPTI's,
 * of malloc's or of ours.
 */
#include "lib/source/cupti/flush.h"

#include "cct/base/keep.h"
#include "lib/common/cuda/cupti_subscription.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/events/failure.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/thread/thread.h"
#include "lib/source/cuda/calls.h"
#include "lib/source/cupti/activity.h"
#include "lib/source/cupti/buffer_limit.h"

#include <unistd.h>

#define PERIOD_NS (250 * CCT_NS_PER_MS)
/* Other threads may keep buffers coming for ever. */
#define LONGEST_FLUSH_NS (8 * CCT_NS_PER_SECOND)

/* Held during a flush, so that no timed one is under way once CUDA starts to shut down. */
static struct cct_lock timer_lock;
static _Atomic bool has_timer;
static sem_t wake_timer;
/* How many forced flushes have been asked for, and how many of those have been made. */
static _Atomic uint64_t forced_asked;
static _Atomic uint64_t forced_served;
static _Atomic bool exiting;
static _Atomic unsigned flushing_callbacks;
static _Atomic pid_t driver_pid;
static _Atomic pthread_t flushed_by;
_Atomic uint64_t flush_unanswered_ns;
_Atomic bool flush_may_need_handler;
/* A sharer's exit handlers would run before ours, and it must get no buffer after them. */
static _Atomic bool needs_newer_handler;

/* Flushing in a forked child hangs. */
static bool may_flush(void)
{
    return activity_is_on && !needs_newer_handler && getpid() == driver_pid;
}

/* The lock also makes the program's flush wait for records that the timer's is delivering. */
void flush_finished_work(void)
{
    if (!may_flush() || exiting)
        return;
    cct_lock(&timer_lock);
    if (activity_is_on && !exiting)
        cupti.ActivityFlushAll(0);
    cct_unlock(&timer_lock);
    activity_settle();
}

static void flush_everything(void)
{
    uint64_t request = forced_asked;
    cct_lock(&timer_lock);
    if (activity_is_on)
        subscription_flush_for_good();
    cct_unlock(&timer_lock);
    forced_served = request;
}

static void *run_timer(void *unused)
{
    for (;;) {
        if (await_post(&wake_timer, PERIOD_NS))
            flush_everything();
        else
            flush_finished_work();
    }
    return unused;
}

/* Waits while buffers keep coming. */
static bool await_forced_flush(uint64_t request)
{
    uint64_t last_start = cct_now_ns() + LONGEST_FLUSH_NS - THREAD_WAIT_NS;
    uint64_t received_ns;
    do {
        received_ns = activity_received_ns;
        WAIT_WHILE(forced_served < request, THREAD_WAIT_NS);
    } while (forced_served < request && received_ns != activity_received_ns &&
             cct_now_ns() < last_start);
    return forced_served >= request;
}

/* Only a client that we could not see takes the records from us without our knowing. */
static void check_that_records_came(uint64_t launched_ns)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (activity_is_on && launched_ns > activity_received_ns &&
        !atomic_flag_test_and_set(&reported))
        failure_report_gap_since(
            launched_ns, RECORDS_ARE_MISSING
            ": CUPTI stopped giving records, perhaps to serve another profiler");
}

static bool force_flush(void)
{
    uint64_t launched_ns = flush_unanswered_ns;
    uint64_t request = ++forced_asked;
    if (has_timer)
        sem_post(&wake_timer);
    else
        flush_everything();
    if (!await_forced_flush(request)) {
        WARN_ONCE("the last device times are lost: CUPTI did not finish a flush");
        return false;
    }
    if (!subscription.shared)
        check_that_records_came(launched_ns);
    return true;
}

static bool may_force(void)
{
    return may_flush() && !(exiting && subscription.shared);
}

static void flush_at_exit(void)
{
    flush_may_need_handler = true;
    if (!may_force())
        return;
    exiting = true;
    if (force_flush())
        flushed_by = pthread_self();
}

/* After the exit's own flush, CUDA may have been torn down. */
void flush_at_other_ending(void)
{
    if (may_force() && !flushed_by)
        force_flush();
}

bool flush_may_need_this_thread(void)
{
    return driver_pid &&
           (driver_call_innermost() || (this_thread && this_thread->state == THREAD_BUSY));
}

void flush_renew_handler(void)
{
    if (atomic_load_explicit(&needs_newer_handler, memory_order_relaxed) &&
        atomic_exchange(&needs_newer_handler, false))
        atexit(flush_at_exit);
    flush_again_at_exit(&flushed_by, flush_at_exit);
}

/*
 * Not forced: that would take the times from running kernels. Not under the lock, whose holder may
 * be waiting for this callback to return.
 */
void flush_in_callback(void)
{
    KEEP_ERRNO;
    flushing_callbacks++;
    if (may_flush() && !exiting)
        cupti.ActivityFlushAll(0);
    flushing_callbacks--;
}

void flush_newest_buffer(void)
{
    uint64_t deadline = cct_now_ns() + SHORT_QUEUE_NS;
    do
        flush_in_callback();
    while (may_flush() && buffer_limit_newest_is_out() && nap_before(deadline));
}

void flush_note_sharer(void)
{
    needs_newer_handler = true;
    flush_may_need_handler = true;
}

void flush_and_stop(void)
{
    cct_lock(&timer_lock);
    activity_stop();
    cct_unlock(&timer_lock);
    WAIT_WHILE(flushing_callbacks > 0, THREAD_WAIT_NS);
}

void flush_start(void)
{
    sem_init(&wake_timer, 0, 0);
    has_timer = thread_start_detached("gpucct-flush", run_timer, NULL);
    if (!has_timer)
        warn_line("device times may arrive only at exit: cannot start a thread");
    driver_pid = getpid();
    atexit(flush_at_exit);
}
