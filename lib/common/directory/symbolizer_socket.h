/*
 * How processes and readers reach the symbolizer, the process that keeps the names of a run's
 * frames. One serves a user's directory on a node, at an abstract socket. Each connection has one
 * request.
 */
#ifndef COMMON_DIRECTORY_SYMBOLIZER_SOCKET_H
#define COMMON_DIRECTORY_SYMBOLIZER_SOCKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

enum request_kind {
    /* With the profile, its directory, and a memfd that the process keeps mapped for writing.
     * Answered at once: a symbolizer that has answered stays until the process ends. */
    REQUEST_FOLLOW,
    /* With a module's file. The build id and the path follow, each ending in NUL. */
    REQUEST_HOLD,
    /* With the profile and its directory. Answered by an errno once the names are there. */
    REQUEST_FINISH,
    /* From a reader or a process that goes on, with nothing. Answered likewise. */
    REQUEST_CATCH_UP,
};

enum {
    REQUEST_PROFILE_FD = 0,
    REQUEST_DIRECTORY_FD,
    REQUEST_LIFELINE_FD,
    REQUEST_FDS,
    REQUEST_MODULE_FD = 0,
};

struct symbolizer_request {
    uint32_t kind;
    /* Tells a process from the others, whichever file has its profile by now. */
    uint32_t pid;
    uint64_t start_ns;
    /* As in struct cct_module. */
    uint64_t file_size;
    int64_t modified_ns;
};

struct symbolizer_message {
    struct symbolizer_request request;
    /* NULL where there are none. */
    const char *build_id;
    const char *path;
    int fds[REQUEST_FDS];
    size_t fd_count;
};

union passed_descriptors {
    struct cmsghdr head;
    char space[CMSG_SPACE(REQUEST_FDS * sizeof(int))];
};

struct symbolizer_address {
    struct sockaddr_un address;
    socklen_t size;
};

struct symbolizer_address symbolizer_address_of(const struct stat *directory);

/* Each gives a socket that never blocks, or a negative errno. */
int symbolizer_listen(const struct symbolizer_address *place);
int symbolizer_send(const struct symbolizer_address *place,
                    const struct symbolizer_message *message);

/* Anyone can take or call an abstract address, so both sides ask this. */
bool is_own_peer(int connection);

/* Closes the connection. Gives the answer; ETIMEDOUT, or ECONNRESET if the symbolizer has died. */
int symbolizer_await(int connection, uint64_t deadline_ns);

#endif
