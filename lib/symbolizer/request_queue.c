/* Accepts connections, checks what each one says, and queues it. */
#include "lib/symbolizer/request_queue.h"

#include "cct/base/clock.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SENDER_SECONDS = 1,
    RETRY_MS = 10,
};

static struct {
    int listener;
    pthread_mutex_t lock;
    pthread_cond_t has_come;
    struct queued_request *first;
    struct queued_request **last;
    bool is_awaited;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .last = &queue.first};

static void answer_and_close(struct queued_request *queued, int answer)
{
    if (queued->connection < 0)
        return;
    send(queued->connection, &answer, sizeof answer, MSG_NOSIGNAL | MSG_DONTWAIT);
    close(queued->connection);
    queued->connection = -1;
}

void requests_close(struct queued_request *requests, int answer)
{
    for (struct queued_request *queued; (queued = requests); free(queued)) {
        requests = queued->next;
        for (size_t i = 0; i < queued->message.fd_count; i++) {
            if (queued->message.fds[i] >= 0)
                close(queued->message.fds[i]);
        }
        answer_and_close(queued, answer);
    }
}

/* Two bytes of `texts` stay zero, so that both texts end. */
static bool receive(struct queued_request *queued, int connection)
{
    static const size_t fd_counts[] = {[REQUEST_FOLLOW] = REQUEST_FDS,
                                       [REQUEST_HOLD] = 1,
                                       [REQUEST_FINISH] = REQUEST_LIFELINE_FD,
                                       [REQUEST_CATCH_UP] = 0};
    struct symbolizer_message *message = &queued->message;
    struct iovec parts[] = {{&message->request, sizeof message->request},
                            {queued->texts, sizeof queued->texts - 2}};
    union passed_descriptors rights = {.space = {0}};
    struct msghdr whole = {.msg_iov = parts,
                           .msg_iovlen = sizeof parts / sizeof *parts,
                           .msg_control = &rights,
                           .msg_controllen = CMSG_LEN(sizeof message->fds)};
    struct timeval timeout = {.tv_sec = SENDER_SECONDS};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    ssize_t size = recvmsg(connection, &whole, MSG_CMSG_CLOEXEC);
    if (size >= 0 && rights.head.cmsg_type == SCM_RIGHTS)
        message->fd_count = (rights.head.cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(message->fds, rights.space + CMSG_LEN(0), message->fd_count * sizeof(int));
    message->build_id = queued->texts;
    message->path = queued->texts + strlen(queued->texts) + 1;
    return size >= (ssize_t)sizeof message->request && message->request.kind <= REQUEST_CATCH_UP &&
           message->fd_count == fd_counts[message->request.kind];
}

static void enqueue(struct queued_request *queued)
{
    uint32_t kind = queued->message.request.kind;
    if (kind == REQUEST_FOLLOW || kind == REQUEST_HOLD)
        answer_and_close(queued, 0);
    *queue.last = queued;
    queue.last = &queued->next;
    queue.is_awaited |= queued->connection >= 0;
    if (queue.is_awaited)
        pthread_cond_signal(&queue.has_come);
}

/* The caller holds the lock. False if there was no connection, or none could be taken. */
static bool accept_all(void)
{
    bool accepted = false;
    for (int connection; (connection = accept4(queue.listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct queued_request *queued = is_own_peer(connection) ? calloc(1, sizeof *queued) : NULL;
        if (queued)
            queued->connection = -1;
        if (queued && receive(queued, connection)) {
            queued->connection = connection;
            enqueue(queued);
        } else {
            requests_close(queued, 0);
            close(connection);
        }
        accepted = true;
    }
    return accepted;
}

static void *listen_for_ever(void *unused)
{
    for (;;) {
        poll(&(struct pollfd){.fd = queue.listener, .events = POLLIN}, 1, -1);
        pthread_mutex_lock(&queue.lock);
        bool accepted = accept_all();
        pthread_mutex_unlock(&queue.lock);
        if (!accepted)
            poll(NULL, 0, RETRY_MS);
    }
    return unused;
}

bool request_queue_open(int listener)
{
    int is_listening = 0;
    socklen_t size = sizeof is_listening;
    getsockopt(listener, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &size);
    queue.listener = listener;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&queue.has_come, &attributes);
    pthread_t thread;
    return is_listening && pthread_create(&thread, NULL, listen_for_ever, NULL) == 0;
}

void request_queue_wait(int64_t ns)
{
    struct timespec deadline = cct_ns_timespec((int64_t)cct_now_ns() + ns);
    pthread_mutex_lock(&queue.lock);
    while (!queue.is_awaited &&
           pthread_cond_timedwait(&queue.has_come, &queue.lock, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&queue.lock);
}

bool request_queue_is_awaited(void)
{
    pthread_mutex_lock(&queue.lock);
    bool is_awaited = queue.is_awaited;
    pthread_mutex_unlock(&queue.lock);
    return is_awaited;
}

struct queued_request *request_queue_take(bool only_modules)
{
    struct queued_request *taken = NULL;
    struct queued_request **last_taken = &taken;
    pthread_mutex_lock(&queue.lock);
    accept_all();
    for (queue.last = &queue.first; *queue.last;) {
        struct queued_request *queued = *queue.last;
        if (only_modules && queued->message.request.kind != REQUEST_HOLD) {
            queue.last = &queued->next;
            continue;
        }
        *queue.last = queued->next;
        *last_taken = queued;
        last_taken = &queued->next;
    }
    *last_taken = NULL;
    queue.is_awaited &= only_modules;
    pthread_mutex_unlock(&queue.lock);
    return taken;
}

void request_queue_exit_if_empty(void)
{
    pthread_mutex_lock(&queue.lock);
    if (!queue.first)
        _exit(0);
    pthread_mutex_unlock(&queue.lock);
}
