/* Debug information can name anything, such as a pipe or a device. */
#include "lib/export/open_source.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
    MAX_SOURCE_BYTES = 64 << 20,
};

/* Looks before it opens, since opening a device may have effects. Files in /proc have no size. */
int open_source(const char *path, off_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > MAX_SOURCE_BYTES)
        return -1;
    *size = status.st_size;
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}
