/* The lock of an open file description lasts while the file is mapped, though it has been closed.
 */
#include "lib/common/directory/liveness.h"

#include "cct/base/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

/* On a byte that no file has, since SMB's locks bar reading and writing. */
static struct flock lock_of_type(short type)
{
    return (struct flock){.l_type = type, .l_start = (off_t)1 << 62U, .l_len = 1};
}

void live_lock_release(struct live_lock *live_lock)
{
    if (live_lock->page)
        munmap(live_lock->page, 1);
    *live_lock = (struct live_lock){0};
}

void live_lock_take(struct live_lock *live_lock, const char *path)
{
    struct flock lock = lock_of_type(F_RDLCK);
    struct stat status;
    live_lock_release(live_lock);
    int fd = cct_file_reopen(path);
    if (fd < 0)
        return;
    live_lock->inode = fstat(fd, &status) == 0 ? status.st_ino : 0;
    void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
    if (page != MAP_FAILED) {
        live_lock->page = page;
        madvise(page, 1, MADV_DONTFORK);
        fcntl(fd, F_OFD_SETLK, &lock);
    }
    close(fd);
}

/* stat would ask for the size and times too, and so make NFS write the file's pages back. */
static bool is_at(const struct live_lock *live_lock, const char *path)
{
    struct statx status;
    return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_INO, &status) == 0 &&
           status.stx_ino == live_lock->inode;
}

/* The kernel knows where a mapped file is now. NFS and FUSE hide a removed one under a dot. */
bool live_lock_follow(const struct live_lock *live_lock, char path[PATH_MAX])
{
    if (is_at(live_lock, path))
        return true;
    char link[sizeof "/proc/self/map_files/ffffffffffffffff-ffffffffffffffff"];
    unsigned long start = (unsigned long)live_lock->page;
    snprintf(link, sizeof link, "/proc/self/map_files/%lx-%lx", start,
             start + (unsigned long)sysconf(_SC_PAGESIZE));
    char moved[PATH_MAX] = "";
    if (readlink(link, moved, sizeof moved - 1) <= 0 || basename(moved)[0] == '.' ||
        !is_at(live_lock, moved))
        return false;
    memcpy(path, moved, PATH_MAX);
    return true;
}

void liveness_heartbeat(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

/* A process id may have been reused, so /proc must show something of the file's. */
static bool process_shows(uint32_t pid, const char *list, char separator, const char *text)
{
    char path[sizeof "/proc/4294967295/environ"];
    snprintf(path, sizeof path, "/proc/%u/%s", pid, list);
    FILE *entries = fopen(path, "re");
    if (!entries)
        return false;
    char *entry = NULL;
    size_t size = 0;
    bool found = false;
    while (!found && getdelim(&entry, &size, separator, entries) > 0)
        found = strstr(entry, text) != NULL;
    free(entry);
    fclose(entries);
    return found;
}

/* An exec finishes a profile and drops every lock, but the process stays in its run. */
static bool is_in_its_run(const struct file_name *file)
{
    char id[RUN_TEXT_SIZE];
    run_id_format_starter(&file->run, id);
    return file->is_from_this_host && process_shows(file->pid, "environ", '\0', id);
}

/* There, other hosts are containers, whose locks we see. */
static bool is_on_local_storage(int fd)
{
    struct statfs system;
    uint32_t type = fstatfs(fd, &system) == 0 ? (uint32_t)system.f_type : 0;
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
           type == TMPFS_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

/* A file system may keep its locks to one node, and not say so. */
enum liveness liveness_of(int fd, const char *name, const struct file_name *file, bool is_finished)
{
    if (is_in_its_run(file))
        return WRITER_ALIVE;
    if (is_finished)
        return WRITER_ENDED;
    struct flock lock = lock_of_type(F_WRLCK);
    bool has_locks = fcntl(fd, F_OFD_GETLK, &lock) == 0;
    if ((has_locks && lock.l_type != F_UNLCK) || process_shows(file->pid, "maps", '\n', name))
        return WRITER_ALIVE;
    if (has_locks && file->is_from_this_host)
        return WRITER_ENDED;
    struct stat status;
    time_t quiet = fstat(fd, &status) == 0 ? time(NULL) - status.st_mtime : 0;
    if (quiet < HEARTBEAT_SECONDS * 3 / 2 && !file->is_from_this_host &&
        !(has_locks && is_on_local_storage(fd)))
        return WRITER_BEATING;
    return quiet < LEASE_SECONDS ? WRITER_LEASED : WRITER_ENDED;
}
