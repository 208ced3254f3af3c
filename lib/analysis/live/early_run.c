/* Follows a run from before its first profile. */
#include "lib/analysis/live/early_run.h"

#include "lib/common/directory/file_name.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static bool precedes_profiles(const char *name)
{
    return !name[strspn(name, ".")] || is_mark(file_name_parse(name).kind);
}

/* One with other things in it, or that is named like a profile, was given by mistake. */
bool is_early_run(const char *path)
{
    DIR *directory = cct_is_profile_name(basename(path)) ? NULL : opendir(path);
    if (!directory)
        return false;
    const struct dirent *entry;
    while ((entry = readdir(directory)) && precedes_profiles(entry->d_name))
        continue;
    closedir(directory);
    return !entry;
}

bool early_run_open(struct live_run *live, const char *path, const struct run_options *options,
                    struct cct_error *error)
{
    if (!live_run_begin(live))
        return cct_fail(error, "out of memory");
    live->run.options = *options;
    live->directory = realpath(path, NULL);
    return live->directory || cct_fail(error, "cannot find %s", path);
}
