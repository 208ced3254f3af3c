/* Uses the kernel's timers directly, since before glibc 2.34 they need another library. */
#include "lib/runtime/interruption.h"

#include "cct/clock.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#define POSTPONEMENT_NS CCT_NS_PER_MS

static bool may_have_ended_a_system_call(const ucontext_t *context)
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

/* By raise, abort or kill, or by a write to a closed pipe: none of them may return. */
static bool is_self_inflicted(const siginfo_t *info)
{
    return (info->si_code == SI_USER || info->si_code == SI_TKILL) && info->si_pid == getpid();
}

bool interruption_postpone(const siginfo_t *info, const ucontext_t *context)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = info->si_signo};
    struct itimerspec once = {.it_value.tv_nsec = POSTPONEMENT_NS};
    int timer;
    return !is_self_inflicted(info) && !may_have_ended_a_system_call(context) &&
           syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 &&
           syscall(SYS_timer_settime, timer, 0, &once, NULL) == 0;
}
