/* Claims the output directory for a run. */
#include "lib/cli/run/run_directory.h"

#include "lib/cli/common/message.h"
#include "lib/common/directory/claim.h"
#include "lib/common/directory/liveness.h"
#include "lib/common/job/environment.h"
#include "lib/common/job/run_variables.h"

#include <string.h>
#include <unistd.h>

static void explain_refusal(const struct run_directory *directory, const struct claim *claim)
{
    const char *path = directory->path;
    if (claim->obstacle == USERS_FILE)
        remark("%s holds %s, which is merged, renamed or no readable profile, and so is never "
               "removed; move it, or choose another directory with -o",
               path, claim->file);
    else if (run_id_lacks_job(&directory->run))
        remark("%s holds another run, or another rank of this one: the launcher names no job; give "
               "all ranks the same " ENV_RUN_ID,
               path);
    else if (claim->obstacle == LIVE_FILE)
        remark("%s holds another run, whose %s is still being written, or was within %d minutes; "
               "choose another directory with -o",
               path, claim->file, LEASE_SECONDS / 60);
    else if (claim->obstacle == UNREMOVABLE_FILE)
        remark("%s holds another run, whose %s cannot be removed; choose another directory with -o",
               path, claim->file);
    else
        remark("%s already holds another run; choose another directory with -o, or replace that "
               "run with --force",
               path);
}

static bool make_directory(const char *path)
{
    struct cct_error error;
    bool made = directory_create(path, &error);
    if (!made)
        remark("%s; choose another directory with -o", error.text);
    return made;
}

/* A job that is requeued cannot change its command line, so it is not refused. */
static bool move_beside(struct run_directory *directory)
{
    char taken[PATH_MAX];
    memcpy(taken, directory->path, sizeof taken);
    if (!claim_beside(directory->path, &directory->run, NAMESAKE)) {
        remark("%s and the names beside it are taken; choose another directory with -o", taken);
        return false;
    }
    /* Rank 0 speaks for all, but it may not be among those that move. */
    if (launcher_rank() <= 0 || access(directory->path, F_OK) != 0)
        remark("%s holds an earlier launch of %s, so this one goes to %s", taken,
               directory->run.name, directory->path);
    return make_directory(directory->path);
}

static bool take_directory(struct run_directory *directory, bool force)
{
    struct claim claim = claim_directory(directory->path, &directory->run,
                                         force && !run_id_lacks_job(&directory->run));
    if (claim.occupant == OTHER_RUN)
        explain_refusal(directory, &claim);
    return claim.occupant == NAMESAKE ? move_beside(directory) : claim.occupant == NOBODY;
}

/* A run inside a run shares it, unless it has a directory of its own. */
static void leave_outer_run(struct run_directory *directory)
{
    const char *outer = environment_value(ENV_OUTPUT);
    if (!directory->run.is_inherited || !outer || strcmp(outer, directory->path) == 0)
        return;
    struct run_id inherited = directory->run;
    run_id_init(&directory->run, inherited.name);
}

bool run_directory_prepare(struct run_directory *directory, const char *output, const char *program,
                           bool force)
{
    run_id_init(&directory->run, environment_value(ENV_RUN_ID));
    if (output && !output[0]) {
        remark("the output directory's name is empty; give one after -o");
        return false;
    }
    if (!directory_path(directory->path, output, program, directory->run.name)) {
        remark("the output directory's name is too long; choose a shorter one with -o");
        return false;
    }
    leave_outer_run(directory);
    return make_directory(directory->path) && take_directory(directory, force);
}

bool run_directory_export(const struct run_directory *directory)
{
    return run_variables_set(&directory->run, directory->path) && environment_set_pid(ENV_RUN_PID);
}
