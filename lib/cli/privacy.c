/* An input is guarded by its own mode, and by the directories above it that are not the result's.
 */
#include "lib/cli/privacy.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct destination {
    char directory[PATH_MAX];
    gid_t group;
};

/* `needed` is S_IROTH or S_IXOTH. The members of another group are anybody. */
static mode_t barred_by(const char *path, mode_t needed, gid_t group)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    bool admits_group = status.st_mode & needed << 3U;
    if (admits_group && (status.st_mode & needed))
        return 0;
    return admits_group && status.st_gid == group ? S_IRWXO : S_IRWXG | S_IRWXO;
}

static bool contains(const char *directory, const char *path)
{
    size_t length = strlen(directory);
    return strncmp(directory, path, length) == 0 && (path[length] == '/' || !path[length]);
}

static mode_t privacy_of(const char *input, const struct destination *destination)
{
    char path[PATH_MAX];
    if (!realpath(input, path))
        return 0;
    mode_t barred = barred_by(path, S_IROTH, destination->group);
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (!contains(path, destination->directory))
            barred |= barred_by(path, S_IXOTH, destination->group);
    }
    return barred;
}

mode_t privacy_of_inputs(const struct cct_listing *inputs, const char *target)
{
    struct destination destination = {.group = getegid()};
    char parent[PATH_MAX];
    struct stat status;
    snprintf(parent, sizeof parent, "%s", target);
    if (!realpath(dirname(parent), destination.directory))
        return S_IRWXG | S_IRWXO;
    if (stat(destination.directory, &status) == 0 && (status.st_mode & S_ISGID))
        destination.group = status.st_gid;
    mode_t barred = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (i == 0 || inputs->places[i].path != inputs->places[i - 1].path)
            barred |= privacy_of(inputs->places[i].path, &destination);
    }
    return barred;
}
