/*
 * A child without an exit signal is hidden from wait() until it calls exec, so such a child starts
 * the program and leaves it an orphan. Both share our memory, since a fork of a large process is
 * slow and runs its handlers. They make bare system calls, which nobody can have wrapped.
 */
#include "lib/runtime/os/daemon.h"

#include "cct/base/pages.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/own_threads.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))
#define LIBRARY_PATH "LD_LIBRARY_PATH="

enum {
    STACK_SIZE = 32 * 1024,
    MOST_DESCRIPTORS = 1 << 16,
};

/* glibc's other name for clone. The sanitizers wrap the usual one, and take it for a fork. */
int bare_clone(int (*function)(void *), void *stack, int flags, void *data, ...) __asm__("__clone");

struct start {
    _Alignas(64) char stacks[2][STACK_SIZE];
    const char *arguments[2];
    const char *environment[2];
    int input;
    long descriptors;
    /* Orphans come back to a container's first process, so there the go-between stays as parent. */
    bool stays;
    volatile int error;
    volatile bool is_done;
};

UNINSTRUMENTED static int execute(void *data)
{
    struct start *start = data;
    syscall(SYS_execve, start->arguments[0], start->arguments, start->environment);
    start->error = errno;
    return 1;
}

UNINSTRUMENTED static void keep_only_input(const struct start *start)
{
    if (start->input != STDIN_FILENO)
        syscall(SYS_dup3, start->input, STDIN_FILENO, 0);
    syscall(SYS_fcntl, STDIN_FILENO, F_SETFD, 0);
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDOUT_FILENO, ~0U, 0) == 0)
        return;
#endif
    for (long fd = STDOUT_FILENO; fd < start->descriptors; fd++)
        syscall(SYS_close, fd);
}

/* Once it is done it must leave the caller's thread-local storage alone, and so does not return. */
UNINSTRUMENTED static int go_between(void *data)
{
    struct start *start = data;
    keep_only_input(start);
    syscall(SYS_setsid);
    syscall(SYS_chdir, "/");
    int child =
        bare_clone(execute, start->stacks[1] + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, start);
    if (child < 0)
        start->error = errno;
    bool waits = child > 0 && (start->stays || start->error);
    start->is_done = true;
    if (waits)
        syscall(SYS_wait4, child, NULL, 0, NULL);
    return (int)syscall(SYS_exit, 0);
}

/* The program may need it to find libdw. The other variables would attach tools to it. */
static const char *library_path(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, LIBRARY_PATH, strlen(LIBRARY_PATH)) == 0)
            return *entry;
    }
    return NULL;
}

UNINSTRUMENTED static int run_go_between(struct start *start)
{
    int child = bare_clone(go_between, start->stacks[0] + STACK_SIZE,
                           CLONE_VM | (start->stays ? 0 : CLONE_VFORK), start);
    if (child < 0)
        return errno;
    WAIT_WHILE(start->stays && !start->is_done, THREAD_WAIT_NS);
    if (!start->stays)
        syscall(SYS_wait4, child, NULL, __WCLONE, NULL);
    return start->error;
}

static bool is_subreaper(void)
{
    int setting = 0;
    return prctl(PR_GET_CHILD_SUBREAPER, &setting) == 0 && setting;
}

bool daemon_adopts_orphans(void)
{
    return getpid() == 1 || is_subreaper();
}

int daemon_start(const char *path, int input)
{
    struct start *start = cct_pages_alloc(sizeof *start);
    if (!start)
        return ENOMEM;
    start->arguments[0] = path;
    start->environment[0] = library_path();
    start->input = input;
    start->descriptors = MIN(sysconf(_SC_OPEN_MAX), MOST_DESCRIPTORS);
    start->stays = getpid() == 1;
    /* A subreaper would get the orphan too. */
    bool was_subreaper = is_subreaper();
    if (was_subreaper)
        prctl(PR_SET_CHILD_SUBREAPER, 0UL);
    sigset_t before = thread_block_signals();
    int error = run_go_between(start);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (was_subreaper)
        prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    if (!start->stays)
        cct_pages_free(start, sizeof *start);
    return error;
}
