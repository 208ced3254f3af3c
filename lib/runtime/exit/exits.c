/* All of this may run in a signal handler, or in a child of vfork, which must change no memory. */
#include "lib/runtime/exit/exits.h"

#include "cct/base/keep.h"
#include "lib/common/elf/program_path.h"
#include "lib/runtime/exit/exit_thread.h"
#include "lib/runtime/exit/fatal_signals.h"
#include "lib/runtime/inherit/inheritance.h"
#include "lib/runtime/interpose/redirect.h"
#include "lib/runtime/output/rank_mark.h"
#include "lib/runtime/process/sources.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    void (*exit)(int status);
    void (*normal_exit)(int status);
    __typeof__(execve) *execve, *execvpe;
    __typeof__(execv) *execv, *execvp;
    __typeof__(fexecve) *fexecve;
    __typeof__(daemon) *daemon;
    int (*execveat)(int directory, const char *path, char *const *arguments,
                    char *const *environment, int flags);
} original;

static void close_profile(void)
{
    fatal_signals_yield();
    if (exit_thread_is_here())
        exit_thread_run(TASK_FLUSH | TASK_CLOSE, cct_now_ns() + LONGEST_ENDING_NS);
    fatal_signals_yield();
}

static void hook_exit(int status)
{
    close_profile();
    rank_mark_end(status);
    original.exit(status);
}

static void hook_normal_exit(int status)
{
    sources_begin_exit();
    original.normal_exit(status);
}

static void on_main_thread_exit(void *unused)
{
    (void)unused;
    sources_begin_exit();
}

/* glibc's, for C++. A return from main passes no hook, but runs these before the exit handlers. */
int add_thread_destructor(void (*destructor)(void *), void *object,
                          void *in_library) __asm__("__cxa_thread_atexit_impl");

struct exec {
    enum {
        BY_PATH,
        BY_SEARCH,
        BY_DESCRIPTOR,
        BY_DIRECTORY
    } way;
    const char *file;
    char *const *arguments;
    int descriptor;
    int flags;
    /* The form without an environment, if the program chose it: another tool may wrap only that. */
    __typeof__(execv) *plain;
};

static int call_exec(char *const *environment, size_t added, void *data)
{
    const struct exec *exec = data;
    if (exec->plain && added == 0)
        return exec->plain(exec->file, exec->arguments);
    switch (exec->way) {
    case BY_PATH:
        return original.execve(exec->file, exec->arguments, environment);
    case BY_SEARCH:
        return original.execvpe(exec->file, exec->arguments, environment);
    case BY_DESCRIPTOR:
        return original.fexecve(exec->descriptor, exec->arguments, environment);
    default:
        return original.execveat(exec->descriptor, exec->file, exec->arguments, environment,
                                 exec->flags);
    }
}

/* Programs try one place after another, and each try would cost running work its times. */
__attribute__((noinline)) static bool may_succeed(const struct exec *exec)
{
    char path[PATH_MAX];
    if (exec->way == BY_PATH)
        return check_program(exec->file) == 0;
    return exec->way != BY_SEARCH || find_program(path, exec->file) == 0;
}

/* Does nothing in a child, which has no exit thread. */
static void reopen_profile(void)
{
    KEEP_ERRNO;
    if (exit_thread_is_here())
        exit_thread_run(TASK_REOPEN, cct_now_ns() + LONGEST_ENDING_NS);
}

/* The parent ends in there, by the library's own _exit. */
static int hook_daemon(int keeps_directory, int keeps_streams)
{
    close_profile();
    int result = original.daemon(keeps_directory, keeps_streams);
    reopen_profile();
    return result;
}

static int replace_program(struct exec exec, char *const *environment)
{
    bool closes = exit_thread_is_here() && may_succeed(&exec);
    if (closes)
        close_profile();
    int result = inheritance_pass(environment, call_exec, &exec);
    if (closes)
        reopen_profile();
    return result;
}

static int hook_execve(const char *path, char *const *arguments, char *const *environment)
{
    return replace_program((struct exec){BY_PATH, path, .arguments = arguments}, environment);
}

static int hook_execvpe(const char *file, char *const *arguments, char *const *environment)
{
    return replace_program((struct exec){BY_SEARCH, file, .arguments = arguments}, environment);
}

static int hook_fexecve(int file, char *const *arguments, char *const *environment)
{
    return replace_program((struct exec){BY_DESCRIPTOR, NULL, arguments, .descriptor = file},
                           environment);
}

static int hook_execveat(int directory, const char *path, char *const *arguments,
                         char *const *environment, int flags)
{
    return replace_program((struct exec){BY_DIRECTORY, path, arguments, directory, .flags = flags},
                           environment);
}

static int hook_execv(const char *path, char *const *arguments)
{
    return replace_program((struct exec){BY_PATH, path, arguments, .plain = original.execv},
                           environ);
}

static int hook_execvp(const char *file, char *const *arguments)
{
    return replace_program((struct exec){BY_SEARCH, file, arguments, .plain = original.execvp},
                           environ);
}

/* Without a function to pass it to, the list is followed by an environment. */
static int exec_list(__typeof__(execv) *plain, const char *file, char *first, va_list rest)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, char *))
        count++;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return plain ? plain(file, arguments)
                 : hook_execve(file, arguments, va_arg(rest, char *const *));
}

#define LIST_HOOK(name, plain)                                                                     \
    static int name(const char *file, char *first, ...)                                            \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(plain, file, first, rest);                                          \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_HOOK(hook_execl, hook_execv)
LIST_HOOK(hook_execle, NULL)
LIST_HOOK(hook_execlp, hook_execvp)

/* The library's functions call each other directly, so each needs a hook. */
void exits_redirect(void)
{
    void (*unused)(void);
    REDIRECT("_exit", hook_exit, original.exit);
    REDIRECT("_Exit", hook_exit, unused);
    REDIRECT("exit", hook_normal_exit, original.normal_exit);
    if (syscall(SYS_gettid) == getpid())
        add_thread_destructor(on_main_thread_exit, NULL, &original);
    REDIRECT("daemon", hook_daemon, original.daemon);
    REDIRECT("execve", hook_execve, original.execve);
    REDIRECT("execvpe", hook_execvpe, original.execvpe);
    REDIRECT("fexecve", hook_fexecve, original.fexecve);
    REDIRECT("execveat", hook_execveat, original.execveat);
    REDIRECT("execv", hook_execv, original.execv);
    REDIRECT("execvp", hook_execvp, original.execvp);
    REDIRECT("execl", hook_execl, unused);
    REDIRECT("execle", hook_execle, unused);
    REDIRECT("execlp", hook_execlp, unused);
    at_quick_exit(close_profile);
}
