/* The program's calls go through unchanged, and a substitute is put back after each. */
#include "lib/runtime/exit/signal_actions.h"

#include "lib/runtime/exit/exit_thread.h"
#include "lib/runtime/interpose/redirect.h"

#include <pthread.h>
#include <unistd.h>

/* Not those of faults: after one, nothing in the process can be trusted to run. */
static const enum {
    UNTOUCHED,
    DEFAULT_ONLY,
    ENDS_JOBS,
} treatments[NSIG] = {
    [SIGHUP] = ENDS_JOBS,     [SIGINT] = ENDS_JOBS,     [SIGTERM] = ENDS_JOBS,
    [SIGUSR1] = ENDS_JOBS,    [SIGUSR2] = ENDS_JOBS,    [SIGXCPU] = ENDS_JOBS,
    [SIGQUIT] = DEFAULT_ONLY, [SIGABRT] = DEFAULT_ONLY, [SIGPIPE] = DEFAULT_ONLY,
    [SIGALRM] = DEFAULT_ONLY,
};

static struct {
    __typeof__(sigaction) *sigaction, *inner_sigaction;
    __typeof__(signal) *signal, *bsd_signal, *sysv_signal, *strict_signal, *sigset;
    int (*siginterrupt)(int number, int interrupts);
} original;

static const struct signal_substitutes *substitutes;
static bool can_hide;
static _Atomic bool is_started;
static struct sigaction replaced[NSIG];
/* Only ever functions, since `for_handler` may be running while the action changes. */
static signal_handler *_Atomic program_handlers[NSIG];

static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == substitutes->for_default ||
           action->sa_sigaction == substitutes->for_handler;
}

static struct sigaction substitute_for(const struct sigaction *action)
{
    struct sigaction ours = *action;
    if (action->sa_handler == SIG_DFL) {
        ours.sa_sigaction = substitutes->for_default;
        ours.sa_flags = SA_RESTART | SA_ONSTACK;
        sigfillset(&ours.sa_mask);
    } else {
        ours.sa_sigaction = substitutes->for_handler;
    }
    ours.sa_flags |= SA_SIGINFO;
    return ours;
}

static void substitute(int number)
{
    struct sigaction found;
    if (!is_started || treatments[number] == UNTOUCHED || !exit_thread_is_here() ||
        original.sigaction(number, NULL, &found) != 0 || found.sa_handler == SIG_IGN ||
        is_ours(&found) || (found.sa_handler != SIG_DFL && treatments[number] == DEFAULT_ONLY))
        return;
    replaced[number] = found;
    if (found.sa_handler != SIG_DFL)
        program_handlers[number] = found.sa_sigaction;
    struct sigaction ours = substitute_for(&found);
    struct sigaction last;
    /* Another thread may have changed the action meanwhile, and then keeps its own. */
    if (original.sigaction(number, &ours, &last) == 0 && last.sa_handler != found.sa_handler)
        original.sigaction(number, &last, NULL);
}

/* The first process of a container is not ended by a signal that it does not handle. */
void signal_actions_start(void)
{
    is_started = can_hide && getpid() != 1;
    for (int number = 1; number < NSIG; number++)
        substitute(number);
}

static void restore_in_child(void)
{
    struct sigaction found;
    for (int number = 1; is_started && number < NSIG; number++) {
        if (treatments[number] != UNTOUCHED && original.sigaction(number, NULL, &found) == 0 &&
            is_ours(&found))
            original.sigaction(number, &replaced[number], NULL);
    }
    is_started = false;
}

bool signal_actions_is_default(int number)
{
    struct sigaction found;
    return is_started && number > 0 && number < NSIG && treatments[number] != UNTOUCHED &&
           original.sigaction(number, NULL, &found) == 0 &&
           found.sa_sigaction == substitutes->for_default;
}

/* The kernel has already put the default in place of such a handler. */
static bool is_for_once(int number)
{
    return (unsigned)replaced[number].sa_flags & SA_RESETHAND;
}

/* A handler that takes only the number ignores the rest, as it does when the kernel calls it. */
void signal_actions_pass_on(int number, siginfo_t *info, void *context)
{
    signal_handler *handler = program_handlers[number];
    if (is_for_once(number))
        substitute(number);
    handler(number, info, context);
}

void signal_actions_expect_again(int number, bool expects)
{
    struct sigaction action = expects ? substitute_for(&replaced[number]) : (struct sigaction){0};
    if (is_for_once(number))
        original.sigaction(number, &action, NULL);
}

void signal_actions_take_default(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    original.sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
}

static int change_action(__typeof__(sigaction) *change, int number, const struct sigaction *action,
                         struct sigaction *before)
{
    if (action)
        substitutes->before_change(number);
    int result = change(number, action, before);
    if (result == 0 && before && is_ours(before))
        *before = replaced[number];
    if (result == 0 && action)
        substitute(number);
    return result;
}

static sighandler_t change_handler(__typeof__(signal) *change, int number, sighandler_t handler)
{
    substitutes->before_change(number);
    struct sigaction before = {.sa_handler = change(number, handler)};
    if (is_ours(&before))
        before = replaced[number];
    if (before.sa_handler != SIG_ERR)
        substitute(number);
    return before.sa_handler;
}

static int hook_siginterrupt(int number, int interrupts)
{
    int result = original.siginterrupt(number, interrupts);
    if (result == 0)
        replaced[number].sa_flags =
            (replaced[number].sa_flags & ~SA_RESTART) | (interrupts ? 0 : SA_RESTART);
    return result;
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

void signal_actions_redirect(const struct signal_substitutes *ours)
{
    substitutes = ours;
    can_hide = REDIRECT("sigaction", hook_sigaction, original.sigaction) &&
               REDIRECT("signal", hook_signal, original.signal);
    REDIRECT("__sigaction", hook_inner_sigaction, original.inner_sigaction);
    REDIRECT("bsd_signal", hook_bsd_signal, original.bsd_signal);
    REDIRECT("sysv_signal", hook_sysv_signal, original.sysv_signal);
    /* What `signal` means in strict ISO C. */
    REDIRECT("__sysv_signal", hook_strict_signal, original.strict_signal);
    REDIRECT("sigset", hook_sigset, original.sigset);
    REDIRECT("siginterrupt", hook_siginterrupt, original.siginterrupt);
    pthread_atfork(NULL, NULL, restore_in_child);
}
