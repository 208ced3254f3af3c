/* Debug information can name anything, such as a pipe or a device. */
#include "lib/export/common/open_source.h"

#include "cct/base/regular_file.h"

#include <unistd.h>

enum {
    MAX_SOURCE_BYTES = 64 << 20,
};

/* Files in /proc have no size. */
int open_source(const char *path, off_t *size)
{
    struct stat status;
    const char *cause;
    int fd = cct_open_regular(path, &status, &cause);
    if (fd < 0)
        return -1;
    *size = status.st_size;
    if (*size > 0 && *size <= MAX_SOURCE_BYTES)
        return fd;
    close(fd);
    return -1;
}
