/* Names runs and their files, and keeps two runs from mixing in one directory. */
#include "cct/directory.h"

#include "cct/format.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* Dots separate the fields of a file's name, so none may stay inside a field. */
static void make_field(char *text)
{
    for (text += strspn(text, NAME_CHARACTERS); *text; text += strspn(text, NAME_CHARACTERS))
        *text = '_';
}

static const char *first_set(const char *const *variables)
{
    for (; *variables; variables++) {
        const char *value = getenv(*variables);
        if (value && value[0])
            return value;
    }
    return NULL;
}

/* A one-task Slurm step is often an interactive shell, in which each command is its own run. */
static bool slurm_run_id(char id[CCT_RUN_ID_SIZE])
{
    const char *job = getenv("SLURM_JOB_ID");
    const char *step = getenv("SLURM_STEP_ID");
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (!job || !step || (tasks && strcmp(tasks, "1") == 0))
        return false;
    snprintf(id, CCT_RUN_ID_SIZE, "%s-%s", job, step);
    return true;
}

static void new_run_id(char id[CCT_RUN_ID_SIZE])
{
    /* gmtime would load the time zone, before a program that means to set it has done so. */
    snprintf(id, CCT_RUN_ID_SIZE, "%lld-%ld", (long long)time(NULL), (long)getpid());
}

void cct_run_id(char id[CCT_RUN_ID_SIZE])
{
    static const char *const variables[] = {"GPUCCT_RUN_ID", "PMIX_NAMESPACE",
                                            "OMPI_MCA_ess_base_jobid", "PALS_APID", NULL};
    const char *given = first_set(variables);
    if (given) {
        /* Launchers put what differs between jobs at the end. */
        size_t length = strlen(given);
        size_t skipped = length < CCT_RUN_ID_SIZE ? 0 : length - (CCT_RUN_ID_SIZE - 1);
        memcpy(id, given + skipped, length - skipped + 1);
    } else if (!slurm_run_id(id)) {
        new_run_id(id);
    }
    make_field(id);
}

int32_t cct_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",    "PMI_RANK",
                                            "PALS_RANKID",          "SLURM_PROCID", NULL};
    const char *text = first_set(variables);
    if (!text)
        return CCT_NO_RANK;
    char *end;
    long rank = strtol(text, &end, 10);
    return *end || rank < 0 || rank > INT32_MAX ? CCT_NO_RANK : (int32_t)rank;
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
        return snprintf(path + used, room, "gpucct-%.100s-%s", basename(program), run) < (int)room;
    if (snprintf(path + used, room, "%s", given) >= (int)room)
        return false;
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    return true;
}

bool cct_directory_create(const char *path, struct cct_error *error)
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
    make_field(host);
    return snprintf(path, PATH_MAX, "%s/%s.%s.%ld.%u" CCT_FILE_SUFFIX, directory, run, host,
                    (long)getpid(), sequence) < PATH_MAX;
}

bool cct_is_profile_name(const char *name)
{
    return fnmatch("*" CCT_FILE_SUFFIX, name, FNM_PERIOD) == 0;
}

/* Only a file that is ours both by its name and by its first bytes is ever removed. */
static bool remove_profile(int directory, const char *name)
{
    int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT;
    char magic[CCT_MAGIC_SIZE];
    bool ours = read(fd, magic, sizeof magic) == (ssize_t)sizeof magic &&
                memcmp(magic, CCT_MAGIC, sizeof magic) == 0;
    close(fd);
    return ours && (unlinkat(directory, name, 0) == 0 || errno == ENOENT);
}

struct cct_census cct_directory_census(const char *path, const char *run, bool remove_others)
{
    struct cct_census census = {0};
    DIR *directory = opendir(path);
    if (!directory)
        return census;
    size_t run_length = strlen(run);
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (!cct_is_profile_name(entry->d_name))
            continue;
        if (strncmp(entry->d_name, run, run_length) == 0 && entry->d_name[run_length] == '.')
            census.own_files++;
        else if (!remove_others || !remove_profile(dirfd(directory), entry->d_name))
            census.other_files++;
    }
    closedir(directory);
    return census;
}
