/* How a writer shows that it is alive, to processes on any node, and how it finds its file again.
 */
#ifndef CCT_PRESENCE_H
#define CCT_PRESENCE_H

#include "cct/format.h"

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

/* Whether the file still has a name. If it was moved, `path` becomes the new one. */
bool cct_presence_follow(const struct cct_presence *presence, char path[PATH_MAX]);

void cct_presence_beat(const char *path);

/* For the profile that is open at `fd`. In doubt this is true. */
bool cct_may_be_written(int fd, const struct cct_header *header, const char *name,
                        bool is_from_this_host);

#endif
