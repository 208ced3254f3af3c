/* A batch system, a shell, `timeout` and `mpirun` are all other programs than the one they end. */
#include "lib/runtime/exit/pool_worker.h"

#include "cct/base/keep.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A script that is started by name is a job of its own, even on its launcher's interpreter. */
static bool is_worker;

static void note_fork(void)
{
    is_worker = true;
}

void pool_worker_note_origin(char *const *arguments)
{
    for (; arguments && *arguments; arguments++)
        is_worker |= strcmp(*arguments, "--multiprocessing-fork") == 0;
    pthread_atfork(NULL, NULL, note_fork);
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
bool pool_ends_worker(const siginfo_t *info)
{
    KEEP_ERRNO;
    bool is_from_pool = info->si_signo == SIGTERM && info->si_code == SI_USER && is_worker &&
                        info->si_pid != getpid() && runs_our_program(info->si_pid) &&
                        getpgid(info->si_pid) == getpgrp();
    return is_from_pool;
}
