/* The system calls by which a profile reaches the disk. */
#include "cct/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ZEROS_SIZE = 64 * 1024
};

/* Holding the draft's name keeps other writers off the final one. */
int cct_file_create(const char *path, mode_t mode, cct_file_filler *fill, void *data)
{
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.new", path) >= (int)sizeof draft)
        return ENAMETOOLONG;
    int fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return errno;
    struct stat taken;
    int error = lstat(path, &taken) == 0 ? EEXIST : fill(fd, data);
    close(fd);
    if (!error && rename(draft, path) != 0)
        error = errno;
    if (error)
        unlink(draft);
    return error;
}

/* Writing past this limit raises SIGXFSZ. */
static bool exceeds_limit(uint64_t end)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur;
}

int cct_file_write(int fd, const void *data, size_t size, uint64_t offset)
{
    if (exceeds_limit(offset + size))
        return EFBIG;
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return errno;
        done += (size_t)MAX(written, 0);
    }
    return 0;
}

int cct_file_flush(int fd)
{
    return fdatasync(fd) == 0 || errno == EINVAL || errno == ENOSYS ? 0 : errno;
}

/* A network file system admits that it is full only when it is asked to flush. */
static int write_zeros(int fd, size_t size, uint64_t offset)
{
    static char zeros[ZEROS_SIZE];
    int error = 0;
    for (size_t done = 0; !error && done < size; done += sizeof zeros)
        error = cct_file_write(fd, zeros, MIN(size - done, sizeof zeros), offset + done);
    return error ? error : cct_file_flush(fd);
}

/* File systems refuse fallocate with several errors, and posix_fallocate knows only one. */
int cct_file_allocate(int fd, size_t size, uint64_t offset)
{
    if (exceeds_limit(offset + size))
        return EFBIG;
    if (fallocate(fd, 0, (off_t)offset, (off_t)size) == 0)
        return 0;
    return errno == ENOSPC || errno == EDQUOT ? errno : write_zeros(fd, size, offset);
}

int cct_file_reopen(const char *path)
{
    int fd = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && (errno == ELOOP || errno == ENOTDIR || errno == EISDIR || errno == ESTALE))
        errno = ENOENT;
    return fd;
}
