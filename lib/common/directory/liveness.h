/* How a writer shows that it is alive, to processes on any node, and how it finds its file again.
 */
#ifndef COMMON_DIRECTORY_LIVENESS_H
#define COMMON_DIRECTORY_LIVENESS_H

#include "lib/common/directory/file_name.h"

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
    /* A writer touches its file this often, and may be alive until this long after the last time.
     */
    HEARTBEAT_SECONDS = 60,
    LEASE_SECONDS = 300,
};

/* A lock on a file that needs no descriptor, and ends with the process. Zeroed, it holds none. */
struct live_lock {
    void *page;
    ino_t inode;
};

/* Gives up any earlier file. Where the file system refuses, only the heartbeat tells. */
void live_lock_take(struct live_lock *live_lock, const char *path);

void live_lock_release(struct live_lock *live_lock);

/* Whether the file still has a name. If it was moved, `path` becomes the new one. */
bool live_lock_follow(const struct live_lock *live_lock, char path[PATH_MAX]);

void liveness_heartbeat(const char *path);

enum liveness {
    WRITER_ENDED,
    /* Nothing shows that it lives, but its lease has not run out. */
    WRITER_LEASED,
    /* Its lock may be hidden from this node, and it has missed no heartbeat. */
    WRITER_BEATING,
    WRITER_ALIVE,
};

/* Of the process whose profile or running mark is open at `fd`. */
enum liveness liveness_of(int fd, const char *name, const struct file_name *file, bool is_finished);

#endif
