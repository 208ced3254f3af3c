/* Looks before it opens, since opening a device may have effects. */
#include "cct/base/regular_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static const char *kind_of(mode_t mode)
{
    if (S_ISDIR(mode))
        return "it is a directory, not a file";
    if (S_ISFIFO(mode))
        return "it is a pipe, not a file; save what comes through it first";
    return "it is a device or a socket, not a file";
}

int cct_open_regular(const char *path, struct stat *status, const char **cause)
{
    bool found = stat(path, status) == 0;
    if (found && !S_ISREG(status->st_mode)) {
        *cause = kind_of(status->st_mode);
        return -1;
    }
    int fd = found ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd >= 0 && fstat(fd, status) == 0)
        return fd;
    *cause = strerror(errno);
    if (fd >= 0)
        close(fd);
    return -1;
}
