/* meta.db names each source that was copied, and cct.db is written last. */
#include "lib/export/hpctoolkit/ownership.h"

#include <fcntl.h>
#include <fts.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct manifest {
    const char *meta;
    size_t meta_size;
    struct timespec written;
};

static void read_manifest(struct manifest *manifest, const char *directory)
{
    char path[2 * PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/cct.db", directory);
    manifest->written =
        lstat(path, &status) == 0 ? status.st_mtim : (struct timespec){.tv_sec = INT64_MAX};
    snprintf(path, sizeof path, "%s/meta.db", directory);
    int fd = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC)
                                                                  : -1;
    if (fd < 0)
        return;
    void *meta = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (meta != MAP_FAILED) {
        manifest->meta = meta;
        manifest->meta_size = (size_t)status.st_size;
    }
}

static bool is_fixed(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* A directory is named as the start of a source's path. */
static bool is_source(const struct manifest *manifest, const char *name, char ending)
{
    char text[PATH_MAX];
    int length = snprintf(text, sizeof text, "%s%c", name, ending);
    return manifest->meta && length < (int)sizeof text &&
           strncmp(text, "src/", strlen("src/")) == 0 &&
           memmem(manifest->meta, manifest->meta_size, text, (size_t)length);
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static bool is_own(const struct manifest *manifest, const FTSENT *entry, const char *name)
{
    static const char *const folders[] = {"metrics", NULL};
    static const char *const files[] = {"meta.db",  "profile.db",           "cct.db",
                                        "trace.db", "metrics/default.yaml", NULL};
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
        return is_fixed(name, folders) || is_source(manifest, name, '/');
    return entry->fts_info == FTS_F && !is_later(entry->fts_statp->st_mtim, manifest->written) &&
           (is_fixed(name, files) || is_source(manifest, name, '\0'));
}

bool database_find_foreign(const char *directory, char foreign[PATH_MAX])
{
    struct manifest manifest = {0};
    read_manifest(&manifest, directory);
    FTS *walk = fts_open((char *[]){(char *)directory, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    snprintf(foreign, PATH_MAX, "%s", walk ? "" : directory);
    for (const FTSENT *entry; !foreign[0] && (entry = fts_read(walk));) {
        if (entry->fts_level == 0
                ? entry->fts_info != FTS_D && entry->fts_info != FTS_DP
                : !is_own(&manifest, entry, entry->fts_path + strlen(directory) + 1))
            snprintf(foreign, PATH_MAX, "%s", entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    if (manifest.meta)
        munmap((void *)manifest.meta, manifest.meta_size);
    return foreign[0] != '\0';
}
