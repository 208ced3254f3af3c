/* Claims the output directory for a run. */
#include "lib/cli/run_directory.h"

#include "lib/cli/cli.h"
#include "lib/runtime/environment.h"

#include <stdlib.h>

static bool claim_directory(const char *path, const char *run, bool force)
{
    bool lacks_run = cct_rank_lacks_run();
    struct cct_census census = cct_directory_census(path, run, force && !lacks_run);
    if (census.other_files == 0)
        return true;
    if (census.merged[0])
        remark("%s holds the merged profile %s, which gpucct never removes; move it, or choose "
               "another directory with -o",
               path, census.merged);
    else if (lacks_run)
        remark("%s holds another run, or another rank of this one: the launcher names no job; give "
               "all ranks the same " ENV_RUN_ID ", and each job a new one",
               path);
    else if (force)
        remark("%s holds .gpucct files that are still being written, cannot be removed, or are not "
               "profiles; choose another directory with -o",
               path);
    else
        remark("%s already holds another run; choose another directory with -o, or replace that "
               "run with --force",
               path);
    return false;
}

static bool make_directory(struct run_directory *directory, const char *output, const char *program)
{
    struct cct_error error;
    if (output && !output[0])
        remark("the output directory's name is empty; give one after -o");
    else if (!cct_directory_path(directory->path, output, program, directory->run))
        remark("the output directory's name is too long; choose a shorter one with -o");
    else if (!cct_directory_create(directory->path, &error))
        remark("%s; choose another directory with -o", error.text);
    else
        return true;
    return false;
}

bool run_directory_prepare(struct run_directory *directory, const char *output, const char *program,
                           bool force)
{
    cct_run_id(directory->run);
    if (!make_directory(directory, output, program) ||
        !claim_directory(directory->path, directory->run, force))
        return false;
    /* One rank speaks for all, and a run inside a run means to share it. */
    if (cct_rank() <= 0 && !environment_value(ENV_RUN_PID) &&
        cct_directory_has_finished(directory->path, directory->run, cct_rank()))
        remark("%s already holds a finished run with this id, %s, and the totals will add up; to "
               "keep them apart, change -o or " ENV_RUN_ID,
               directory->path, directory->run);
    return true;
}

bool run_directory_export(const struct run_directory *directory)
{
    /* Once it has a run id, the runtime cannot tell that other files may be other ranks'. */
    if (cct_rank_lacks_run())
        unsetenv(ENV_FORCE);
    return setenv(ENV_OUTPUT, directory->path, 1) == 0 &&
           setenv(ENV_RUN_ID, directory->run, 1) == 0 && environment_set_pid(ENV_RUN_PID);
}
