/* The guard reads a socket, whose other end closes however the rank ends. */
#include "lib/mpi/draft_guard.h"

#include "lib/cli/common/message.h"
#include "lib/cli/output/removal.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int to_guard = -1;
static pid_t guard;

/* The draft's path comes first, and then a byte to say that all is well. */
static void watch(int from_rank)
{
    char draft[PATH_MAX];
    char dismissal;
    sigset_t interruptions = interruption_set();
    sigprocmask(SIG_BLOCK, &interruptions, NULL);
    /* Launchers signal a rank's whole group. */
    setsid();
    if (recv(from_rank, draft, sizeof draft, MSG_WAITALL) == sizeof draft &&
        recv(from_rank, &dismissal, 1, 0) != 1) {
        unlink(draft);
        remark("the merge was stopped, as when one of its ranks dies; it has written no file, and "
               "its inputs are as they were");
    }
    _exit(0);
}

/* Without a guard the merge still works, and the draft is as safe as any command's. */
void draft_guard_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    guard = fork();
    close(ends[guard == 0]);
    if (guard == 0)
        watch(ends[0]);
    to_guard = ends[1];
}

void draft_guard_watch(const struct atomic_output *output)
{
    send(to_guard, output->draft, sizeof output->draft, MSG_NOSIGNAL);
}

void draft_guard_dismiss(void)
{
    if (to_guard < 0)
        return;
    send(to_guard, "", 1, MSG_NOSIGNAL);
    close(to_guard);
    to_guard = -1;
    if (guard > 0)
        waitpid(guard, NULL, 0);
}
