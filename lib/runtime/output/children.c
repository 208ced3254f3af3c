/* Wraps the functions that wait for a child. The program gets what it would without them. */
#include "lib/runtime/output/children.h"

#include "cct/base/keep.h"
#include "lib/runtime/interpose/redirect.h"

#include <sys/resource.h>
#include <sys/wait.h>

static struct {
    __typeof__(wait) *wait;
    __typeof__(waitpid) *waitpid;
    __typeof__(wait3) *wait3;
    __typeof__(wait4) *wait4;
    __typeof__(waitid) *waitid;
} original;

static void (*report_crash)(void);

/* Scripts end their helpers with the other signals. SIGKILL is how a lack of memory ends one. */
static void note_signal(int number)
{
    KEEP_ERRNO;
    if (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
        number == SIGABRT || number == SIGTRAP || number == SIGSYS || number == SIGKILL)
        report_crash();
}

static pid_t note(pid_t child, const int *status)
{
    if (child > 0 && WIFSIGNALED(*status))
        note_signal(WTERMSIG(*status));
    return child;
}

static pid_t hook_wait(int *given)
{
    int *status = given ? given : &(int){0};
    return note(original.wait(status), status);
}

static pid_t hook_waitpid(pid_t which, int *given, int options)
{
    int *status = given ? given : &(int){0};
    return note(original.waitpid(which, status, options), status);
}

static pid_t hook_wait3(int *given, int options, struct rusage *usage)
{
    int *status = given ? given : &(int){0};
    return note(original.wait3(status, options, usage), status);
}

static pid_t hook_wait4(pid_t which, int *given, int options, struct rusage *usage)
{
    int *status = given ? given : &(int){0};
    return note(original.wait4(which, status, options, usage), status);
}

static int hook_waitid(idtype_t kind, id_t which, siginfo_t *info, int options)
{
    int result = original.waitid(kind, which, info, options);
    if (result == 0 && info && (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED))
        note_signal(info->si_status);
    return result;
}

void children_watch(void (*on_crash)(void))
{
    report_crash = on_crash;
    REDIRECT("wait", hook_wait, original.wait);
    REDIRECT("waitpid", hook_waitpid, original.waitpid);
    REDIRECT("wait3", hook_wait3, original.wait3);
    REDIRECT("wait4", hook_wait4, original.wait4);
    REDIRECT("waitid", hook_waitid, original.waitid);
    redirect_imports();
}
