/* A batch system, a shell, `timeout` and `mpirun` are all other programs than the one they end. */
#include "lib/runtime/dismissal.h"

#include "lib/runtime/environment.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The one that is nobody's worker. */
static pid_t first_process;

void dismissal_note_origin(void)
{
    pid_t launched = environment_pid(ENV_RUN_PID);
    first_process = launched ? launched : getpid();
}

static bool runs_our_program(pid_t process)
{
    char path[sizeof "/proc/-2147483648/exe"];
    struct stat theirs;
    struct stat ours;
    snprintf(path, sizeof path, "/proc/%d/exe", (int)process);
    return stat(path, &theirs) == 0 && stat("/proc/self/exe", &ours) == 0 &&
           theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
}

/* torchrun is the same program as its ranks, but gives each a group of its own. */
bool is_dismissal(const siginfo_t *info)
{
    int saved_errno = errno;
    bool dismisses = info->si_signo == SIGTERM && info->si_code == SI_USER &&
                     getpid() != first_process && info->si_pid != getpid() &&
                     runs_our_program(info->si_pid) && getpgid(info->si_pid) == getpgrp();
    errno = saved_errno;
    return dismisses;
}
