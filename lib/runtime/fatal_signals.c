/* The program's calls go through unchanged, and the handler is put back after each. */
#include "lib/runtime/fatal_signals.h"

#include "lib/runtime/dismissal.h"
#include "lib/runtime/finisher.h"
#include "lib/runtime/interruption.h"
#include "lib/runtime/redirect.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* A flush that takes longer probably needs a lock of the interrupted thread's. */
#define STALL_NS (125 * CCT_NS_PER_MS)

enum {
    /* They take less time than a source waits for its flush. */
    MOST_STALLS = 12
};

/* Not those of faults: after one, nothing in the process can be trusted to run. */
static const int guarded[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGUSR1,
                              SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};

enum {
    GUARDED_COUNT = sizeof guarded / sizeof *guarded
};

static struct {
    __typeof__(sigaction) *sigaction, *inner_sigaction;
    __typeof__(signal) *signal, *bsd_signal, *sysv_signal, *strict_signal, *sigset;
    __typeof__(raise) *raise;
    __typeof__(kill) *kill;
} original;

static bool can_hide;
static _Atomic bool is_guarding;
/* What our handler has taken the place of. */
static struct sigaction replaced[NSIG];
static _Atomic int fatal_signal;
static _Atomic unsigned last_task;
static _Atomic unsigned stalls;

static void take_default_action(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    original.sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    original.raise(number);
}

void fatal_signals_yield(void)
{
    if (!fatal_signal || !finisher_is_here())
        return;
    finisher_run(FINISHER_FLUSH | last_task, cct_now_ns() + LONGEST_ENDING_NS);
    take_default_action(fatal_signal);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    if (finisher_is_here()) {
        if (atomic_compare_exchange_strong(&fatal_signal, &(int){0}, number) && is_dismissal(info))
            last_task = FINISHER_CLOSE;
        number = fatal_signal;
        bool is_flushed = finisher_run(FINISHER_FLUSH, cct_now_ns() + STALL_NS);
        if (!is_flushed && stalls++ < MOST_STALLS && interruption_postpone(info, context)) {
            errno = saved_errno;
            return;
        }
        finisher_run(last_task, cct_now_ns() + LONGEST_ENDING_NS);
    }
    take_default_action(number);
}

static bool is_ours(sighandler_t handler)
{
    return (void (*)(void))handler == (void (*)(void))on_signal;
}

/* Another thread may install a handler between the two calls, and then keeps it. */
static void replace_default(int number)
{
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigaction found;
    sigfillset(&ours.sa_mask);
    if (original.sigaction(number, NULL, &found) != 0 || found.sa_handler != SIG_DFL)
        return;
    replaced[number] = found;
    if (original.sigaction(number, &ours, &found) == 0 && found.sa_handler != SIG_DFL)
        original.sigaction(number, &found, NULL);
}

static void guard(int number)
{
    for (int i = 0; is_guarding && i < GUARDED_COUNT; i++) {
        if (guarded[i] == number && finisher_is_here())
            replace_default(number);
    }
}

/* The first process of a container is not ended by a signal that it does not handle. */
void fatal_signals_guard(void)
{
    fatal_signal = 0;
    last_task = FINISHER_COPY;
    stalls = 0;
    is_guarding = can_hide && getpid() != 1;
    for (int i = 0; i < GUARDED_COUNT; i++)
        guard(guarded[i]);
}

static void restore_in_child(void)
{
    struct sigaction found;
    for (int i = 0; is_guarding && i < GUARDED_COUNT; i++) {
        if (original.sigaction(guarded[i], NULL, &found) == 0 && is_ours(found.sa_handler))
            original.sigaction(guarded[i], &replaced[guarded[i]], NULL);
    }
    is_guarding = false;
}

static int change_action(__typeof__(sigaction) *change, int number, const struct sigaction *action,
                         struct sigaction *before)
{
    if (action && number == fatal_signal)
        fatal_signals_yield();
    int result = change(number, action, before);
    if (result == 0 && before && is_ours(before->sa_handler))
        *before = replaced[number];
    if (result == 0 && action)
        guard(number);
    return result;
}

static sighandler_t change_handler(__typeof__(signal) *change, int number, sighandler_t handler)
{
    if (number == fatal_signal)
        fatal_signals_yield();
    sighandler_t before = change(number, handler);
    if (handler == SIG_DFL)
        guard(number);
    return is_ours(before) ? SIG_DFL : before;
}

#define ACTION_HOOK(name)                                                                          \
    static int hook_##name(int number, const struct sigaction *action, struct sigaction *before)   \
    {                                                                                              \
        return change_action(original.name, number, action, before);                               \
    }
#define HANDLER_HOOK(name)                                                                         \
    static sighandler_t hook_##name(int number, sighandler_t handler)                              \
    {                                                                                              \
        return change_handler(original.name, number, handler);                                     \
    }

ACTION_HOOK(sigaction)
ACTION_HOOK(inner_sigaction)
HANDLER_HOOK(signal)
HANDLER_HOOK(bsd_signal)
HANDLER_HOOK(sysv_signal)
HANDLER_HOOK(strict_signal)
HANDLER_HOOK(sigset)

/* The kernel itself restores the default for a handler with SA_RESETHAND, which may then raise. */
static int hook_raise(int number)
{
    guard(number);
    return original.raise(number);
}

static int hook_kill(pid_t process, int number)
{
    guard(number);
    return original.kill(process, number);
}

void fatal_signals_redirect(void)
{
    can_hide = REDIRECT("sigaction", hook_sigaction, original.sigaction) &&
               REDIRECT("signal", hook_signal, original.signal);
    REDIRECT("__sigaction", hook_inner_sigaction, original.inner_sigaction);
    REDIRECT("bsd_signal", hook_bsd_signal, original.bsd_signal);
    REDIRECT("sysv_signal", hook_sysv_signal, original.sysv_signal);
    /* What `signal` means in strict ISO C. */
    REDIRECT("__sysv_signal", hook_strict_signal, original.strict_signal);
    REDIRECT("sigset", hook_sigset, original.sigset);
    REDIRECT("raise", hook_raise, original.raise);
    REDIRECT("kill", hook_kill, original.kill);
    pthread_atfork(NULL, NULL, restore_in_child);
    dismissal_note_origin();
}
