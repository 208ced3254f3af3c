/* Writes to a draft beside the target, and renames it. An interruption removes a draft file. */
#include "lib/cli/result.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    SIGNED_BYTES = 4096,
    OPEN_DIRECTORIES = 16,
};

static const char *volatile draft_file;

static void on_interruption(int number)
{
    if (draft_file)
        unlink(draft_file);
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_interruptions(const char *draft)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    draft_file = draft;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], on_interruption) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    }
    /* Past a limit on file sizes, writing must fail and not kill us. */
    signal(SIGXFSZ, SIG_IGN);
}

static bool has_signature(const char *path, const char *signature)
{
    char start[SIGNED_BYTES];
    gzFile file = gzopen(path, "rbe");
    int size = file ? gzread(file, start, sizeof start) : -1;
    gzclose(file);
    return size == 0 || (size > 0 && memmem(start, (size_t)size, signature, strlen(signature)));
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* An empty directory is nobody's. */
static bool is_own_directory(const struct result *result)
{
    static const char *const links[] = {".", "..", NULL};
    DIR *directory = opendir(result->target);
    bool own = directory != NULL;
    bool empty = true;
    for (const struct dirent *entry; own && (entry = readdir(directory));) {
        empty &= is_among(entry->d_name, links);
        own = is_among(entry->d_name, links) || is_among(entry->d_name, result->entries);
    }
    if (directory)
        closedir(directory);
    char first[2 * PATH_MAX];
    snprintf(first, sizeof first, "%s/%s", result->target, result->entries[0]);
    return own && (empty || has_signature(first, result->signature));
}

static bool cannot_write(const struct result *result, struct cct_error *error)
{
    return cct_fail(error, "cannot write %s: %s; choose another place with -o", result->path,
                    strerror(errno));
}

static bool may_replace(const struct result *result, const struct stat *status,
                        struct cct_error *error)
{
    if (result->entries)
        return is_own_directory(result) ||
               cct_fail(error,
                        "%s exists, and holds more than an earlier result; choose another "
                        "place with -o",
                        result->path);
    if (S_ISDIR(status->st_mode))
        return (errno = EISDIR, cannot_write(result, error));
    return result->force || has_signature(result->target, result->signature) ||
           cct_fail(error,
                    "%s exists, and is not an earlier result of this kind; choose another "
                    "file with -o, or replace it with --force",
                    result->path);
}

/* A link stays, and what it points to is replaced. */
static bool find_target(struct result *result)
{
    size_t length = strlen(result->path);
    while (result->entries && length > 1 && result->path[length - 1] == '/')
        length--;
    if (!realpath(result->path, result->target))
        snprintf(result->target, sizeof result->target, "%.*s", (int)length, result->path);
    errno = length ? ENAMETOOLONG : ENOENT;
    return length > 0 && snprintf(result->draft, sizeof result->draft, "%s.%ld.new", result->target,
                                  (long)getpid()) < (int)sizeof result->draft;
}

bool result_begin(struct result *result, struct cct_error *error)
{
    struct stat status;
    struct stat output;
    bool exists = stat(result->path, &status) == 0;
    /* Devices, pipes and /dev/stdout are written through. */
    if (exists && !result->entries && !S_ISDIR(status.st_mode) &&
        (!S_ISREG(status.st_mode) ||
         (fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status.st_dev &&
          output.st_ino == status.st_ino))) {
        result->out = fopen(result->path, "ae");
        return result->out || cannot_write(result, error);
    }
    if (!find_target(result))
        return cannot_write(result, error);
    if (exists && !may_replace(result, &status, error))
        return false;
    bool made = result->entries ? mkdir(result->draft, 0777) == 0
                                : (result->out = fopen(result->draft, "wxe")) != NULL;
    if (!made)
        return cannot_write(result, error);
    watch_interruptions(result->draft);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

/* A directory cannot replace a full one, so that steps aside first. */
static bool give_name(const struct result *result)
{
    char old[PATH_MAX + sizeof ".old"];
    snprintf(old, sizeof old, "%s.old", result->draft);
    if (rename(result->draft, result->target) == 0)
        return true;
    if (!result->entries || (errno != ENOTEMPTY && errno != EEXIST) ||
        rename(result->target, old) != 0)
        return false;
    bool named = rename(result->draft, result->target) == 0;
    int cause = errno;
    if (named)
        remove_tree(old);
    else
        rename(old, result->target);
    errno = cause;
    return named;
}

bool result_end(struct result *result, bool whole, struct cct_error *error)
{
    bool failed = result->out && (fflush(result->out) != 0 || ferror(result->out));
    if (failed)
        whole = cannot_write(result, error);
    if (result->out && fclose(result->out) != 0 && whole)
        whole = cannot_write(result, error);
    if (whole && result->draft[0] && !give_name(result))
        whole = cannot_write(result, error);
    if (!whole && result->draft[0])
        remove_tree(result->draft);
    draft_file = NULL;
    return whole;
}
