/* Turns watching on beside threads that record, which pay for no barrier until then. */
#include "lib/runtime/process/watched.h"

#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

enum reader {
    READER_PAPI,
    READER_API,
    READERS,
};

struct watched {
    struct cct_watches sets[READERS];
    _Atomic unsigned authors[READERS];
    _Atomic unsigned lanes;
};

PROCESS_LOCAL(struct watched, watched)

_Atomic unsigned watched_authors;
static _Thread_local unsigned lane __attribute__((tls_model("initial-exec")));

static void forget_parent(void)
{
    watched_authors = 0;
}

IN_FORKED_CHILD(forget_parent)

static bool ask_kernel(int command)
{
    KEEP_ERRNO;
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

/* After the barrier, each change is visible here, or its thread has yet to look at the flags. */
static struct cct_watches *open_set(enum reader reader, enum cct_author author)
{
    if (!process_writer() || !ask_kernel(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED))
        return NULL;
    watched()->authors[reader] |= author;
    watched_authors |= author;
    return ask_kernel(MEMBARRIER_CMD_PRIVATE_EXPEDITED) ? &watched()->sets[reader] : NULL;
}

struct cct_watches *watched_open_for_papi(enum cct_author author)
{
    return open_set(READER_PAPI, author);
}

struct cct_watches *watched_open_for_api(enum cct_author author)
{
    return open_set(READER_API, author);
}

void watched_update(const struct cct_row *row, enum cct_author author)
{
    struct watched *all = watched();
    if (!lane)
        lane = ++all->lanes;
    for (enum reader reader = 0; reader < READERS; reader++) {
        if (all->authors[reader] & author)
            cct_watches_update(&all->sets[reader], row, author, lane);
    }
}
