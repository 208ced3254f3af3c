/* Debug information can name anything, such as a pipe or a device. */
#include "lib/export/common/open_source.h"

#include "cct/base/file.h"
#include "cct/base/regular_file.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_SOURCE_BYTES = 64 << 20,
};

static int open_text(const char *text, off_t *size)
{
    int fd = memfd_create("cell", MFD_CLOEXEC);
    *size = (off_t)strlen(text);
    if (fd < 0 || cct_file_write(fd, text, (size_t)*size, 0) == 0)
        return fd;
    close(fd);
    return -1;
}

/* Files in /proc have no size. */
int open_source(const struct run *run, const char *path, off_t *size)
{
    if (run_source_of(run, path))
        return open_text(run_source_of(run, path), size);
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
