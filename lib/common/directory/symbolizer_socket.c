/* The calling side of the symbolizer's socket. It calls no malloc, and raises no signal. */
#include "lib/common/directory/symbolizer_socket.h"

#include "cct/base/clock.h"
#include "cct/base/hash.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define PREFIX "gpucct-symbolizer-1-"

struct symbolizer_address symbolizer_address_of(const struct stat *directory)
{
    struct symbolizer_address place = {.address = {.sun_family = AF_UNIX}};
    uint64_t key = cct_hash_word(cct_hash_word(cct_hash_word(0, geteuid()), directory->st_dev),
                                 directory->st_ino);
    char *end = stpcpy(place.address.sun_path + 1, PREFIX);
    for (; key; key /= 16)
        *end++ = "0123456789abcdef"[key % 16];
    place.size = (socklen_t)(end - (char *)&place.address);
    return place;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int give_up(int fd, int error)
{
    if (fd >= 0)
        close(fd);
    return -error;
}

int symbolizer_listen(const struct symbolizer_address *place)
{
    int fd = new_socket();
    if (fd < 0 || bind(fd, (const struct sockaddr *)&place->address, place->size) != 0 ||
        listen(fd, SOMAXCONN) != 0)
        return give_up(fd, errno);
    return fd;
}

bool is_own_peer(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

static struct iovec text_part(const char *text)
{
    return (struct iovec){(void *)text, text ? strlen(text) + 1 : 0};
}

static bool send_message(int fd, const struct symbolizer_message *message)
{
    struct iovec parts[] = {{(void *)&message->request, sizeof message->request},
                            text_part(message->build_id),
                            text_part(message->path)};
    size_t size = message->fd_count * sizeof(int);
    union passed_descriptors rights = {.space = {0}};
    rights.head = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(rights.space + CMSG_LEN(0), message->fds, size);
    struct msghdr whole = {.msg_iov = parts,
                           .msg_iovlen = sizeof parts / sizeof *parts,
                           .msg_control = &rights,
                           .msg_controllen = size ? CMSG_SPACE(size) : 0};
    return sendmsg(fd, &whole, MSG_NOSIGNAL) >= 0;
}

int symbolizer_send(const struct symbolizer_address *place,
                    const struct symbolizer_message *message)
{
    int fd = new_socket();
    if (fd < 0 || connect(fd, (const struct sockaddr *)&place->address, place->size) != 0)
        return give_up(fd, errno);
    if (!is_own_peer(fd))
        return give_up(fd, EPERM);
    return send_message(fd, message) ? fd : give_up(fd, errno);
}

int symbolizer_await(int connection, uint64_t deadline_ns)
{
    int answer = ETIMEDOUT;
    struct pollfd wanted = {.fd = connection, .events = POLLIN};
    for (uint64_t now; (now = cct_now_ns()) < deadline_ns;) {
        if (poll(&wanted, 1, (int)((deadline_ns - now) / CCT_NS_PER_MS) + 1) <= 0)
            continue;
        if (recv(connection, &answer, sizeof answer, 0) != sizeof answer)
            answer = ECONNRESET;
        break;
    }
    close(connection);
    return answer;
}
