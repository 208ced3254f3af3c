/* Preloaded into a rank of a merge, it fails the first write: with $KILL the rank dies there. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
ssize_t pwrite(int fd, const void *from, size_t size, off_t offset)
{
    (void)fd, (void)from, (void)size, (void)offset;
    if (getenv("KILL"))
        raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}
