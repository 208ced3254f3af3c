/* Uses the kernel's timers directly, since before glibc 2.34 they need another library. */
#include "lib/runtime/exit/interruption.h"

#include "cct/base/keep.h"

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_POSTPONEMENTS = 100
};

/* A timer's value points into this, which tells it from the program's and counts postponements. */
static char marks[MOST_POSTPONEMENTS + 1];
static siginfo_t first_infos[NSIG];

static bool returns_eintr(const ucontext_t *context)
{
#if defined(__x86_64__)
    return context->uc_mcontext.gregs[REG_RAX] == -EINTR;
#elif defined(__aarch64__)
    return (long)context->uc_mcontext.regs[0] == -EINTR;
#else
    (void)context;
    return true;
#endif
}

/* The process expects its own signals at once: after raise, abort, or a write to a closed pipe. */
static bool is_from_outside(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL || (info->si_code == SI_USER && info->si_pid != getpid());
}

struct interruption interruption_begin(siginfo_t *info, const ucontext_t *context)
{
    struct interruption interruption = {.info = info};
    uintptr_t mark = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)marks;
    if (info->si_code == SI_TIMER && mark < sizeof marks) {
        syscall(SYS_timer_delete, info->si_timerid);
        interruption.postponements = (unsigned)mark;
        *info = first_infos[info->si_signo];
    }
    interruption.can_wait =
        interruption.postponements < MOST_POSTPONEMENTS && is_from_outside(info);
    interruption.may_end_call = returns_eintr(context);
    return interruption;
}

bool interruption_postpone(const struct interruption *interruption, long ns)
{
    KEEP_ERRNO;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                             .sigev_signo = interruption->info->si_signo,
                             .sigev_value.sival_ptr = &marks[interruption->postponements + 1]};
    struct itimerspec once = {.it_value.tv_nsec = ns};
    int timer;
    first_infos[event.sigev_signo] = *interruption->info;
    bool is_set = syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 &&
                  syscall(SYS_timer_settime, timer, 0, &once, NULL) == 0;
    return is_set;
}
