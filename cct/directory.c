/* Names a run's files, and keeps two runs from mixing in one directory. */
#include "cct/directory.h"

#include "cct/format.h"
#include "cct/links.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

void cct_make_field(char *text)
{
    for (text += strspn(text, NAME_CHARACTERS); *text; text += strspn(text, NAME_CHARACTERS))
        *text = '_';
}

bool cct_directory_path(char path[PATH_MAX], const char *given, const char *program,
                        const char *run)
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
                        cct_job_has_several_programs() ? "job" : basename(program),
                        run) < (int)room;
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
bool cct_directory_create(const char *path, struct cct_error *error)
{
    if (!cct_check_links(path, error))
        return false;
    int first_failure = make_directories(path);
    if (!cct_check_links(path, error))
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

bool cct_file_path(char path[PATH_MAX], const char *directory, const char *run, unsigned sequence)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    cct_make_field(host);
    return snprintf(path, PATH_MAX, "%s/%s.%s.%ld.%u" CCT_FILE_SUFFIX, directory, run, host,
                    (long)getpid(), sequence) < PATH_MAX;
}

bool cct_is_profile_name(const char *name)
{
    return fnmatch("*" CCT_FILE_SUFFIX, name, FNM_PERIOD) == 0;
}

static bool belongs_to(const char *name, const char *run)
{
    return strncmp(name, run, strlen(run)) == 0 && name[strlen(run)] == '.';
}

/* False unless the file starts as a profile does. */
static bool read_header(int directory, const char *name, struct cct_header *header)
{
    *header = (struct cct_header){0};
    int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool ours = read(fd, header, sizeof *header) >= CCT_MAGIC_SIZE &&
                memcmp(header->magic, CCT_MAGIC, CCT_MAGIC_SIZE) == 0;
    close(fd);
    return ours;
}

/* A process id may have been reused, so the process must still have the file mapped. */
static bool is_being_written(const char *name, const struct cct_header *header)
{
    char path[sizeof "/proc/4294967295/maps"];
    snprintf(path, sizeof path, "/proc/%u/maps", header->pid);
    FILE *maps = header->finished ? NULL : fopen(path, "re");
    if (!maps)
        return false;
    char *line = NULL;
    size_t size = 0;
    bool mapped = false;
    while (!mapped && getline(&line, &size, maps) > 0)
        mapped = strstr(line, name) != NULL;
    free(line);
    fclose(maps);
    return mapped;
}

/* It may hold the only copy of its processes and of their names. */
static bool is_merged(const struct cct_header *header)
{
    return header->counts[CCT_MEMBERS] > 0;
}

/* Only a file that is ours both by its name and by its first bytes is ever removed. */
static bool remove_profile(int directory, const char *name)
{
    struct cct_header header;
    errno = 0;
    if (!read_header(directory, name, &header))
        return errno == ENOENT;
    return !is_merged(&header) && !is_being_written(name, &header) &&
           (unlinkat(directory, name, 0) == 0 || errno == ENOENT);
}

bool cct_directory_has_finished(const char *path, const char *run, int32_t rank)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(directory));) {
        struct cct_header header;
        found = belongs_to(entry->d_name, run) &&
                read_header(dirfd(directory), entry->d_name, &header) && header.finished &&
                header.rank == rank;
    }
    closedir(directory);
    return found;
}

static bool stays(int directory, const char *name, bool remove, struct cct_census *census)
{
    struct cct_header header;
    if (!census->merged[0] && read_header(directory, name, &header) && is_merged(&header))
        snprintf(census->merged, sizeof census->merged, "%s", name);
    return !remove || !remove_profile(directory, name);
}

static struct cct_census take_census(const char *path, const char *run, bool remove_others)
{
    struct cct_census census = {0};
    DIR *directory = opendir(path);
    if (!directory)
        return census;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (!cct_is_profile_name(entry->d_name))
            continue;
        if (belongs_to(entry->d_name, run))
            census.own_files++;
        else if (stays(dirfd(directory), entry->d_name, remove_others, &census))
            census.other_files++;
    }
    closedir(directory);
    return census;
}

struct cct_census cct_directory_census(const char *path, const char *run, bool remove_others)
{
    struct cct_census census = take_census(path, run, false);
    return remove_others && census.other_files > 0 && !census.merged[0]
               ? take_census(path, run, true)
               : census;
}
