/*
 * How processes and readers reach the symbolizer, the process that keeps the names of a run's
 * frames. One serves a user's directory on a node, at an abstract socket. Each connection has one
 * request.
 */
#ifndef CCT_RENDEZVOUS_H
#define CCT_RENDEZVOUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

enum cct_request_kind {
    /* With the profile, its directory, and a memfd that the process keeps mapped for writing.
     * Answered at once: a symbolizer that has answered stays until the process ends. */
    CCT_FOLLOW,
    /* With a module's file. The build id and the path follow, each ending in NUL. */
    CCT_HOLD,
    /* With the profile and its directory. Answered by an errno once the names are there. */
    CCT_FINISH,
    /* From a reader or a process that goes on, with nothing. Answered likewise. */
    CCT_CATCH_UP,
};

enum {
    CCT_PROFILE_FD = 0,
    CCT_DIRECTORY_FD,
    CCT_LIFELINE_FD,
    CCT_REQUEST_FDS,
    CCT_MODULE_FD = 0,
};

struct cct_request {
    uint32_t kind;
    /* Tells a process from the others, whichever file has its profile by now. */
    uint32_t pid;
    uint64_t start_ns;
    /* As in struct cct_module. */
    uint64_t file_size;
    int64_t modified_ns;
};

struct cct_message {
    struct cct_request request;
    /* NULL where there are none. */
    const char *build_id;
    const char *path;
    int fds[CCT_REQUEST_FDS];
    size_t fd_count;
};

union cct_rights {
    struct cmsghdr head;
    char space[CMSG_SPACE(CCT_REQUEST_FDS * sizeof(int))];
};

struct cct_rendezvous {
    struct sockaddr_un address;
    socklen_t size;
};

struct cct_rendezvous cct_rendezvous_of(const struct stat *directory);

/* Each gives a socket that never blocks, or a negative errno. */
int cct_rendezvous_listen(const struct cct_rendezvous *place);
int cct_rendezvous_send(const struct cct_rendezvous *place, const struct cct_message *message);

/* Anyone can take or call an abstract address, so both sides ask this. */
bool cct_is_own_peer(int connection);

/* Closes the connection. Gives the answer; ETIMEDOUT, or ECONNRESET if the symbolizer has died. */
int cct_rendezvous_await(int connection, uint64_t deadline_ns);

#endif
