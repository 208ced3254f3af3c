/* The mark is renamed at the end, which does nothing if a process of the rank has removed it. */
#include "lib/runtime/output/rank_mark.h"

#include "cct/base/file.h"
#include "cct/format/format.h"
#include "lib/common/directory/claim.h"
#include "lib/runtime/output/children.h"
#include "lib/runtime/output/placement.h"
#include "lib/runtime/output/running_mark.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static pid_t owner;
static char started[PATH_MAX];
static char crashed[PATH_MAX];
static char idle[PATH_MAX];

static bool is_starter(const struct run_id *run)
{
    return !run->is_inherited || settings()->starter_pid == getpid();
}

/* Below `gpucct run mpirun` no rank is a starter, but launchers give each a process group. */
static bool is_first_of_rank(const struct run_id *run)
{
    return is_starter(run) ? run->key || run->step : getpgrp() == getpid();
}

static bool name_marks(const char *directory)
{
    const struct settings *options = settings();
    return mark_path(started, directory, &options->run, options->rank, STARTED_MARK) &&
           mark_path(crashed, directory, &options->run, options->rank, CRASHED_MARK) &&
           mark_path(idle, directory, &options->run, options->rank, IDLE_MARK);
}

/* A program that has recorded, or seen a crash, may have become this one. */
static void make_mark(const char *directory)
{
    if (has_profile(directory, &settings()->run, settings()->rank) || access(crashed, F_OK) == 0)
        return;
    int fd = open(started, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, CCT_FILE_MODE);
    if (fd >= 0)
        close(fd);
    owner = getpid();
}

static void note_crash(void)
{
    rename(started, crashed);
}

/* A linked program that is no rank makes no directory until it records. */
void rank_mark_start(void)
{
    static char directory[PATH_MAX];
    const struct settings *options = settings();
    const struct run_id *run = &options->run;
    struct cct_error ignored;
    bool is_first = options->has_other_ranks && is_first_of_rank(run);
    memcpy(directory, options->directory, sizeof directory);
    if (!directory[0] || (is_first && !placement_find_directory(directory, &ignored)))
        return;
    if (is_starter(run) && (is_first || run->is_inherited) && !process_writer())
        running_mark_make(directory);
    if (!options->has_other_ranks || !name_marks(directory))
        return;
    if (is_first)
        make_mark(directory);
    if (access(started, F_OK) == 0)
        children_watch(note_crash);
}

static void remove_marks(const char *directory, const struct run_id *run, int32_t rank)
{
    static char path[PATH_MAX];
    for (enum file_kind kind = STARTED_MARK; is_rank_mark(kind); kind++) {
        if (mark_path(path, directory, run, rank, kind))
            unlink(path);
    }
}

/* Under `srun gpucct run torchrun`, the starter has another launcher's rank. */
void rank_mark_remove(const char *directory)
{
    const struct settings *options = settings();
    struct run_id starter = options->run;
    starter.step = 0;
    if (!options->has_other_ranks)
        return;
    if (owner)
        unlink(started);
    remove_marks(directory, &options->run, options->rank);
    if (starter.starter_rank != CCT_NO_RANK &&
        (starter.starter_rank != options->rank || options->run.step))
        remove_marks(directory, &starter, starter.starter_rank);
}

void rank_mark_end(int status)
{
    if (owner == getpid() && status == 0)
        rename(started, idle);
    running_mark_remove();
}
