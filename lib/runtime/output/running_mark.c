/* After an exec the process finds the mark that it made before, and locks it again. */
#include "lib/runtime/output/running_mark.h"

#include "cct/base/file.h"
#include "lib/common/directory/liveness.h"
#include "lib/runtime/process/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Atomic pid_t owner;
static char path[PATH_MAX];
static struct live_lock live_lock;

/* Our own command would leave its mark behind when it becomes a program outside this run. */
void running_mark_make(const char *directory)
{
    if (strcmp(program_invocation_short_name, "gpucct") == 0 ||
        !running_mark_path(path, directory, &settings()->run, (uint32_t)getpid()))
        return;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, CCT_FILE_MODE);
    if (fd >= 0)
        close(fd);
    live_lock_take(&live_lock, path);
    owner = getpid();
    at_quick_exit(running_mark_remove);
}

void running_mark_beat(void)
{
    char starters[PATH_MAX];
    const struct settings *options = settings();
    if (options->starter_pid && running_mark_path(starters, options->directory, &options->run,
                                                  (uint32_t)options->starter_pid))
        liveness_heartbeat(starters);
}

/* NFS would keep a file that is still mapped, under another name. */
void running_mark_remove(void)
{
    pid_t self = getpid();
    if (!atomic_compare_exchange_strong(&owner, &self, 0))
        return;
    bool is_there = live_lock_follow(&live_lock, path);
    live_lock_release(&live_lock);
    if (is_there)
        unlink(path);
}
