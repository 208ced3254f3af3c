/* Names and makes a run's directory. */
#include "lib/common/directory/directory.h"

#include "lib/common/directory/symlink_check.h"
#include "lib/common/job/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool directory_path(char path[PATH_MAX], const char *given, const char *program, const char *run)
{
    size_t used = 0;
    if ((!given || given[0] != '/') && getcwd(path, PATH_MAX - 1)) {
        used = strlen(path);
        if (path[used - 1] != '/')
            path[used++] = '/';
    }
    size_t room = PATH_MAX - used;
    if (!given)
        return snprintf(path + used, room, "gpucct-%.100s-%s",
                        job_has_several_programs() ? "job" : basename(program), run) < (int)room;
    if (snprintf(path + used, room, "%s", given) >= (int)room)
        return false;
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    return true;
}

/* Returns the errno of the first failure, or 0. */
static int make_directories(const char *path)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%s", path);
    int first_failure = 0;
    for (char *end = parent; *end;) {
        end = strchrnul(end + 1, '/');
        char separator = *end;
        *end = '\0';
        if (mkdir(parent, 0777) != 0 && errno != EEXIST && !first_failure)
            first_failure = errno;
        *end = separator;
    }
    return first_failure;
}

/* Links are checked again, since one may have come just before the directory would have. */
bool directory_create(const char *path, struct cct_error *error)
{
    if (!check_symlinks(path, error))
        return false;
    int first_failure = make_directories(path);
    if (!check_symlinks(path, error))
        return false;
    struct stat status;
    int cause = 0;
    if (stat(path, &status) != 0)
        cause = first_failure ? first_failure : errno;
    else if (!S_ISDIR(status.st_mode))
        cause = ENOTDIR;
    else if (access(path, W_OK | X_OK) != 0)
        cause = errno;
    return cause == 0 || cct_fail(error, "cannot write to %s: %s", path, strerror(cause));
}
