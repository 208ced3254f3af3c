/* The mark is renamed at the end, which does nothing if a process of the rank has removed it. */
#include "lib/runtime/rank_mark.h"

#include "cct/claim.h"
#include "cct/file.h"
#include "cct/format.h"
#include "lib/runtime/output.h"
#include "lib/runtime/settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static pid_t owner;
static char started[PATH_MAX];
static char idle[PATH_MAX];

/* Below `gpucct run mpirun` no rank is a starter, but launchers give each a process group. */
static bool is_first_of_rank(const struct cct_run_id *run)
{
    if (!run->is_inherited || environment_pid(ENV_RUN_PID) == getpid())
        return run->key != 0;
    return getpgrp() == getpid();
}

/* A program that has recorded may have become this one. */
void rank_mark_start(void)
{
    static char directory[PATH_MAX];
    const struct settings *options = settings();
    struct cct_error ignored;
    if (!options->has_other_ranks || !is_first_of_rank(&options->run) ||
        !output_find_directory(directory, &ignored) ||
        cct_has_profile(directory, &options->run, options->rank) ||
        !cct_mark_path(started, directory, &options->run, options->rank, CCT_STARTED_MARK) ||
        !cct_mark_path(idle, directory, &options->run, options->rank, CCT_IDLE_MARK))
        return;
    int fd = open(started, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, CCT_FILE_MODE);
    if (fd >= 0)
        close(fd);
    owner = getpid();
}

static void remove_marks(const char *directory, int32_t rank)
{
    static char path[PATH_MAX];
    for (enum cct_file_kind kind = CCT_STARTED_MARK; kind <= CCT_IDLE_MARK; kind++) {
        if (cct_mark_path(path, directory, &settings()->run, rank, kind))
            unlink(path);
    }
}

/* Under `srun gpucct run torchrun`, the starter has another launcher's rank. */
void rank_mark_remove(const char *directory)
{
    const struct settings *options = settings();
    if (!options->has_other_ranks)
        return;
    if (owner)
        unlink(started);
    remove_marks(directory, options->rank);
    if (options->run.starter_rank != CCT_NO_RANK && options->run.starter_rank != options->rank)
        remove_marks(directory, options->run.starter_rank);
}

void rank_mark_end(int status)
{
    if (owner == getpid() && status == 0)
        rename(started, idle);
}
