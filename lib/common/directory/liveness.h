/* How a writer shows that it is alive, to processes on any node, and how it finds its file again.
 */
#ifndef CCT_PRESENCE_H
#define CCT_PRESENCE_H

#include "lib/common/directory/file_name.h"

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
    /* A writer touches its file this often, and may be alive until this long after the last time.
     */
    CCT_HEARTBEAT_SECONDS = 60,
    CCT_LEASE_SECONDS = 300,
};

/* A lock on a file that needs no descriptor, and ends with the process. Zeroed, it holds none. */
struct cct_presence {
    void *page;
    ino_t inode;
};

/* Gives up any earlier file. Where the file system refuses, only the heartbeat tells. */
void cct_presence_take(struct cct_presence *presence, const char *path);

void cct_presence_leave(struct cct_presence *presence);

/* Whether the file still has a name. If it was moved, `path` becomes the new one. */
bool cct_presence_follow(const struct cct_presence *presence, char path[PATH_MAX]);

void cct_presence_beat(const char *path);

enum cct_life {
    CCT_ENDED,
    /* Nothing shows that it lives, but its lease has not run out. */
    CCT_LEASED,
    /* Its lock may be hidden from this node, and it has missed no heartbeat. */
    CCT_BEATING,
    CCT_ALIVE,
};

/* Of the process whose profile or running mark is open at `fd`. */
enum cct_life cct_life_of(int fd, const char *name, const struct cct_file_name *file,
                          bool is_finished);

#endif
