/* Keeps this run out of another's directory, and this process off another's file. */
#include "lib/runtime/output/placement.h"

#include "lib/common/directory/claim.h"
#include "lib/common/directory/symlink_check.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/process/settings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_SEQUENCE = 10000,
};

static void tell_of_move(const char *directory, const struct claim *claim)
{
    const struct settings *options = settings();
    /* Rank 0 speaks for the ranks that share its run, but it may not be one of them. */
    if (options->rank > 0 && access(directory, F_OK) == 0)
        return;
    warn_line("%s holds %s%s%s, so this one goes to %s%s", options->directory,
              claim->occupant == NAMESAKE ? "an earlier launch of this run" : "another run",
              claim->obstacle ? " in " : "", claim->file, directory,
              run_id_lacks_job(&options->run)
                  ? "; to keep a job together, give its ranks the same " ENV_RUN_ID
                  : "");
}

static bool choose_directory(char directory[PATH_MAX], bool force, bool tells,
                             struct cct_error *error)
{
    const struct settings *options = settings();
    if (!options->directory[0])
        return cct_fail(error, "the output directory's name is too long");
    memcpy(directory, options->directory, PATH_MAX);
    if (!check_symlinks(directory, error))
        return false;
    struct claim claim = claim_directory(directory, &options->run, force);
    if (!claim_beside(directory, &options->run, claim.occupant))
        return cct_fail(error, "%s holds another run", options->directory);
    if (claim.occupant && tells)
        tell_of_move(directory, &claim);
    return directory_create(directory, error);
}

bool placement_choose_directory(char directory[PATH_MAX], bool force, struct cct_error *error)
{
    return choose_directory(directory, force, true, error);
}

bool placement_find_directory(char directory[PATH_MAX], struct cct_error *error)
{
    return choose_directory(directory, settings()->force, false, error);
}

/* A process that called exec keeps its pid, and takes the next sequence number. */
int placement_take_name(char path[PATH_MAX], const char *directory, int (*create)(void *data),
                        void *data)
{
    const struct settings *options = settings();
    int32_t rank = options->has_other_ranks ? options->rank : CCT_NO_RANK;
    int error = EEXIST;
    for (unsigned sequence = 0; error == EEXIST && sequence < MAX_SEQUENCE; sequence++)
        error = profile_path(path, directory, &options->run, rank, sequence) ? create(data)
                                                                             : ENAMETOOLONG;
    return error;
}
