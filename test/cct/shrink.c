/* Preloaded, it empties the file $SHRINK just after the reader has listed the last of its chunks.
 */
#include "cct/format/format.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
ssize_t pread(int fd, void *to, size_t size, off_t offset)
{
    ssize_t got = syscall(SYS_pread64, fd, to, size, offset);
    const struct cct_chunk *chunk = to;
    const char *path = getenv("SHRINK");
    struct stat opened;
    struct stat named;
    if (got == sizeof *chunk && path && stat(path, &named) == 0 && fstat(fd, &opened) == 0 &&
        opened.st_ino == named.st_ino &&
        (uint64_t)offset + chunk->size == (uint64_t)named.st_size && truncate(path, 0) != 0)
        abort();
    return got;
}
