/* An input is guarded by its own permissions, and by the directories that are not the output's. */
#include "lib/cli/output/privacy.h"

#include "lib/cli/output/acl.h"
#include "lib/common/directory/file_name.h"

#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ALL_BUT_OWNER (S_IRWXG | S_IRWXO)

struct destination {
    char directory[PATH_MAX];
    gid_t group;
    /* The list that the output will have. Its mode gives those named there the group's rights. */
    struct acl acl;
    /* The last directory whose files of names have been looked at. */
    char searched[PATH_MAX];
};

static bool is_named(const struct acl_entry *entry)
{
    return entry->tag == ACL_USER || entry->tag == ACL_GROUP;
}

/* Whether `acl` grants `needed` to every user and group that the output's list lets read. */
static bool admits_named(const struct acl *acl, mode_t needed, const struct acl *of_output)
{
    for (const struct acl_entry *own = of_output->at; own < of_output->at + of_output->count;
         own++) {
        bool admits = !is_named(own) || !(own->rights & S_IROTH);
        for (const struct acl_entry *entry = acl->at; !admits && entry < acl->at + acl->count;
             entry++)
            admits = entry->tag == own->tag && entry->id == own->id && (entry->rights & needed);
        if (!admits)
            return false;
    }
    return true;
}

/*
 * `needed` is S_IROTH or S_IXOTH. The members of another group are anybody, and so is whoever is
 * shut out by name. With a list, the mode's bits for the group only bound what its entries grant.
 */
static mode_t barred_by(const char *path, mode_t needed, const struct destination *destination)
{
    struct stat status;
    struct acl acl;
    if (stat(path, &status) != 0)
        return 0;
    bool admits_group = acl_read(&acl, path, ACL_TYPE_ACCESS) && (status.st_mode & needed << 3U);
    for (const struct acl_entry *entry = acl.at; admits_group && entry < acl.at + acl.count;
         entry++)
        admits_group =
            (entry->rights & needed) || !(is_named(entry) || entry->tag == ACL_GROUP_OBJ);
    if (admits_group && (status.st_mode & needed))
        return 0;
    return admits_group && destination && status.st_gid == destination->group &&
                   admits_named(&acl, needed, &destination->acl)
               ? S_IRWXO
               : ALL_BUT_OWNER;
}

bool is_public(const char *path)
{
    return !barred_by(path, S_IROTH, NULL);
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
    mode_t barred = barred_by(path, S_IROTH, destination);
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (!contains(path, destination->directory))
            barred |= barred_by(path, S_IXOTH, destination);
    }
    return barred;
}

/* The names that the output takes in are beside the profile, and not beside a link to it. */
static mode_t privacy_of_names(const char *profile, struct destination *destination)
{
    char path[PATH_MAX + NAME_MAX + 1];
    const char *directory = realpath(profile, path) ? dirname(path) : destination->searched;
    if (strcmp(directory, destination->searched) == 0)
        return 0;
    snprintf(destination->searched, sizeof destination->searched, "%.*s", PATH_MAX - 1, directory);
    DIR *entries = opendir(destination->searched);
    mode_t barred = 0;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        snprintf(path, sizeof path, "%s/%s", destination->searched, entry->d_name);
        if (is_names_file(entry->d_name))
            barred |= privacy_of(path, destination);
    }
    if (entries)
        closedir(entries);
    return barred;
}

static mode_t privacy_of_all(const struct listing *inputs, const char *target, bool with_names)
{
    struct destination destination = {.group = getegid()};
    char parent[PATH_MAX];
    struct stat status;
    snprintf(parent, sizeof parent, "%s", target);
    bool replaces = access(target, F_OK) == 0;
    if (!realpath(dirname(parent), destination.directory) ||
        !acl_read(&destination.acl, replaces ? target : destination.directory,
                  replaces ? ACL_TYPE_ACCESS : ACL_TYPE_DEFAULT))
        return ALL_BUT_OWNER;
    if (stat(destination.directory, &status) == 0 && (status.st_mode & S_ISGID))
        destination.group = status.st_gid;
    mode_t barred = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->places[i].path;
        if (i == 0 || path != inputs->places[i - 1].path)
            barred |= privacy_of(path, &destination) |
                      (with_names ? privacy_of_names(path, &destination) : 0);
    }
    return barred;
}

mode_t privacy_of_inputs(const struct listing *inputs, const char *target)
{
    return privacy_of_all(inputs, target, true);
}

mode_t privacy_of_files(const struct listing *files, const char *target)
{
    return privacy_of_all(files, target, false);
}
