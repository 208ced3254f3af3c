/* A signal may interrupt a thread that holds a lock which the flush needs, and is then put off. */
#include "lib/runtime/exit/fatal_signals.h"

#include "lib/runtime/exit/exit_thread.h"
#include "lib/runtime/exit/interruption.h"
#include "lib/runtime/exit/pool_worker.h"
#include "lib/runtime/exit/signal_actions.h"
#include "lib/runtime/interpose/redirect.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/sources.h"

#include <stdatomic.h>
#include <unistd.h>

/* A flush that takes longer has probably met such a lock, and gets this long without it. */
#define STALL_NS (15 * CCT_NS_PER_MS)
#define RELEASE_NS CCT_NS_PER_MS
/* The pause between looks at whether a thread has left its GPU call grows by this. */
#define RETRY_STEP_NS 5000L
#define RANKS_GRACE_NS (250 * CCT_NS_PER_MS)

static __typeof__(kill) *original_kill;
static _Atomic int fatal_signal;
static _Atomic unsigned last_task;
/* A library's handler, as LLVM's in an OpenCL driver, may raise the signal again as its own. */
static _Atomic bool was_ended_by_pool;

static void note_sender(const siginfo_t *info)
{
    if (info->si_signo == SIGTERM && info->si_pid != getpid())
        was_ended_by_pool = pool_ends_worker(info);
}

static void note_fatal(int number)
{
    if (atomic_compare_exchange_strong(&fatal_signal, &(int){0}, number) && number == SIGTERM &&
        was_ended_by_pool)
        last_task = TASK_CLOSE;
}

void fatal_signals_yield(void)
{
    if (!fatal_signal || !exit_thread_is_here())
        return;
    exit_thread_run(TASK_FLUSH | last_task, cct_now_ns() + LONGEST_ENDING_NS);
    /* Open MPI's launcher follows SIGTERM with SIGKILL for all ranks as soon as one has ended. */
    if (fatal_signal == SIGTERM && last_task == TASK_COPY && settings()->rank >= 0)
        WAIT_WHILE(true, RANKS_GRACE_NS);
    signal_actions_take_default(fatal_signal);
}

static void on_default(int number, siginfo_t *info, void *context)
{
    struct interruption interruption = interruption_begin(info, context);
    if (exit_thread_is_here()) {
        note_sender(info);
        note_fatal(number);
        if (interruption.can_wait && !interruption.may_end_call &&
            !exit_thread_run(TASK_FORCE, cct_now_ns() + STALL_NS) &&
            interruption_postpone(&interruption, RELEASE_NS))
            return;
        fatal_signals_yield();
    }
    signal_actions_take_default(number);
}

/* The program's handler may exit, and then the interrupted call never releases its locks. */
static void on_handled(int number, siginfo_t *info, void *context)
{
    struct interruption interruption = interruption_begin(info, context);
    note_sender(info);
    if (interruption.can_wait && sources_may_need_this_thread() && exit_thread_is_here()) {
        signal_actions_expect_again(number, true);
        if (interruption_postpone(&interruption, RETRY_STEP_NS * (interruption.postponements + 1)))
            return;
        signal_actions_expect_again(number, false);
    }
    signal_actions_pass_on(number, info, context);
}

static void before_change(int number)
{
    if (number == fatal_signal)
        fatal_signals_yield();
}

static bool would_end_us(pid_t process, int number)
{
    sigset_t blocked;
    return signal_actions_is_default(number) &&
           (process == getpid() || process == 0 || process == -getpgrp()) &&
           exit_thread_is_here() && pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 &&
           !sigismember(&blocked, number);
}

/* The handler may run on another thread, but without us this call would not have returned. */
static int hook_kill(pid_t process, int number)
{
    bool is_fatal = would_end_us(process, number);
    int result = original_kill(process, number);
    if (result == 0 && is_fatal) {
        note_fatal(number);
        fatal_signals_yield();
    }
    return result;
}

void fatal_signals_guard(void)
{
    fatal_signal = 0;
    was_ended_by_pool = false;
    last_task = TASK_COPY;
    signal_actions_start();
}

void fatal_signals_redirect(void)
{
    static const struct signal_substitutes ours = {on_default, on_handled, before_change};
    signal_actions_redirect(&ours);
    REDIRECT("kill", hook_kill, original_kill);
}
