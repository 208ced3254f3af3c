/* Follows a path link by link. Not every kernel is set to refuse planted links itself. */
#include "lib/common/directory/symlink_check.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* The kernel refuses a path with more. */
    MAX_LINKS = 40
};

/* Cuts `path` after its first link, and returns the rest; or NULL if it has none. */
static const char *cut_at_link(char *path, struct stat *link)
{
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        char separator = *end;
        *end = '\0';
        if (lstat(path, link) == 0 && S_ISLNK(link->st_mode))
            return separator ? end + 1 : end;
        *end = separator;
    }
    return NULL;
}

static bool is_planted(char *path, const struct stat *link)
{
    struct stat parent;
    char *name = path + (basename(path) - path);
    char initial = *name;
    *name = '\0';
    bool is_shared = stat(path, &parent) == 0 && (parent.st_mode & S_IWOTH);
    *name = initial;
    return is_shared && link->st_uid != 0 && link->st_uid != geteuid() &&
           link->st_uid != parent.st_uid;
}

/* Replaces the link at the end of `path` by its target and `rest`. False if that is too long. */
static bool follow(char path[PATH_MAX], const char *rest)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target - 1);
    if (length <= 0)
        return false;
    size_t kept = target[0] == '/' ? 0 : (size_t)(basename(path) - path);
    if (kept + (size_t)length + strlen(rest) + sizeof "/" > PATH_MAX)
        return false;
    snprintf(target + length, sizeof target - (size_t)length, "/%s", rest);
    memcpy(path + kept, target, strlen(target) + 1);
    return true;
}

bool check_symlinks(const char *path, struct cct_error *error)
{
    char walked[PATH_MAX];
    snprintf(walked, sizeof walked, "%s", path);
    struct stat link;
    const char *rest;
    for (int links = 0; links < MAX_LINKS && (rest = cut_at_link(walked, &link)); links++) {
        if (is_planted(walked, &link))
            return cct_fail(error,
                            "cannot write to %s: %s is another user's link in a shared directory",
                            path, walked);
        if (!follow(walked, rest))
            return cct_fail(error, "cannot write to %s: the link %s cannot be followed", path,
                            walked);
    }
    return true;
}
