/* The lock of an open file description lasts while the file is mapped, though it has been closed.
 */
#include "cct/presence.h"

#include "cct/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* On a byte that no file has, since SMB's locks bar reading and writing. */
static struct flock lock_of_type(short type)
{
    return (struct flock){.l_type = type, .l_start = (off_t)1 << 62U, .l_len = 1};
}

void cct_presence_take(struct cct_presence *presence, const char *path)
{
    struct flock lock = lock_of_type(F_RDLCK);
    struct stat status;
    if (presence->page)
        munmap(presence->page, 1);
    *presence = (struct cct_presence){0};
    int fd = cct_file_reopen(path);
    if (fd < 0)
        return;
    presence->inode = fstat(fd, &status) == 0 ? status.st_ino : 0;
    void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
    if (page != MAP_FAILED) {
        presence->page = page;
        madvise(page, 1, MADV_DONTFORK);
        fcntl(fd, F_OFD_SETLK, &lock);
    }
    close(fd);
}

/* stat would ask for the size and times too, and so make NFS write the file's pages back. */
static bool is_at(const struct cct_presence *presence, const char *path)
{
    struct statx status;
    return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_INO, &status) == 0 &&
           status.stx_ino == presence->inode;
}

/* The kernel knows where a mapped file is now. NFS and FUSE hide a removed one under a dot. */
bool cct_presence_follow(const struct cct_presence *presence, char path[PATH_MAX])
{
    if (is_at(presence, path))
        return true;
    char link[sizeof "/proc/self/map_files/ffffffffffffffff-ffffffffffffffff"];
    unsigned long start = (unsigned long)presence->page;
    snprintf(link, sizeof link, "/proc/self/map_files/%lx-%lx", start,
             start + (unsigned long)sysconf(_SC_PAGESIZE));
    char moved[PATH_MAX] = "";
    if (readlink(link, moved, sizeof moved - 1) <= 0 || basename(moved)[0] == '.' ||
        !is_at(presence, moved))
        return false;
    memcpy(path, moved, PATH_MAX);
    return true;
}

void cct_presence_beat(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

/* A process id may have been reused, so the process must still have the file mapped. */
static bool is_mapped(const char *name, uint32_t pid)
{
    char path[sizeof "/proc/4294967295/maps"];
    snprintf(path, sizeof path, "/proc/%u/maps", pid);
    FILE *maps = fopen(path, "re");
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

/* A file system may keep its locks to one node, and not say so. */
bool cct_may_be_written(int fd, const struct cct_header *header, const char *name,
                        bool is_from_this_host)
{
    if (header->finished)
        return false;
    struct flock lock = lock_of_type(F_WRLCK);
    bool has_locks = fcntl(fd, F_OFD_GETLK, &lock) == 0;
    if ((has_locks && lock.l_type != F_UNLCK) || is_mapped(name, header->pid))
        return true;
    struct stat status;
    return (!has_locks || !is_from_this_host) &&
           (fstat(fd, &status) != 0 || time(NULL) - status.st_mtime < CCT_LEASE_SECONDS);
}
