/* Carries a route on inside qsort, a coroutine or a signal handler. A route has one at most. */
#include "test/runtime/capture/detours.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    STACK_SIZE = 2 << 20,
    TIMER_NS = 20000,
};

struct hop spin[2];

static _Thread_local const struct hop *volatile pending;
static _Thread_local int pending_size;
static _Thread_local char other_stack[STACK_SIZE];

static void resume(void)
{
    (void)NEXT_HOP(pending, pending_size);
    pending = NULL;
}

static void leave_for_later(const struct hop *rest, int size)
{
    pending_size = size;
    pending = rest;
}

static void on_signal(int number)
{
    (void)number;
    resume();
}

static int compare(const void *a, const void *b)
{
    if (pending)
        resume();
    return a < b;
}

int through_libc(const struct hop *rest, int size)
{
    int pair[2] = {0};
    leave_for_later(rest, size);
    qsort(pair, 2, sizeof *pair, compare);
    return pair[0];
}

int through_context(const struct hop *rest, int size)
{
    ucontext_t caller;
    ucontext_t callee;
    leave_for_later(rest, size);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = STACK_SIZE};
    callee.uc_link = &caller;
    makecontext(&callee, resume, 0);
    return swapcontext(&caller, &callee);
}

int through_signal(const struct hop *rest, int size)
{
    leave_for_later(rest, size);
    return raise(SIGUSR1) + 1;
}

int through_alternate_stack(const struct hop *rest, int size)
{
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = STACK_SIZE}, NULL);
    leave_for_later(rest, size);
    return raise(SIGUSR2) + 1;
}

int through_timer(const struct hop *rest, int size)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        abort();
    leave_for_later(rest, size);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = TIMER_NS}, NULL);
    while (pending)
        (void)NEXT_HOP(spin, size);
    return timer_delete(timer) + 1;
}

void detours_install(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
}
