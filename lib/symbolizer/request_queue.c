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
    struct letter *first;
    struct letter **last;
    bool is_awaited;
} inbox = {.lock = PTHREAD_MUTEX_INITIALIZER, .last = &inbox.first};

static void answer_and_close(struct letter *letter, int answer)
{
    if (letter->connection < 0)
        return;
    send(letter->connection, &answer, sizeof answer, MSG_NOSIGNAL | MSG_DONTWAIT);
    close(letter->connection);
    letter->connection = -1;
}

void letters_close(struct letter *letters, int answer)
{
    for (struct letter *letter; (letter = letters); free(letter)) {
        letters = letter->next;
        for (size_t i = 0; i < letter->message.fd_count; i++) {
            if (letter->message.fds[i] >= 0)
                close(letter->message.fds[i]);
        }
        answer_and_close(letter, answer);
    }
}

/* Two bytes of `texts` stay zero, so that both texts end. */
static bool receive(struct letter *letter, int connection)
{
    static const size_t fd_counts[] = {[REQUEST_FOLLOW] = REQUEST_FDS,
                                       [REQUEST_HOLD] = 1,
                                       [REQUEST_FINISH] = REQUEST_LIFELINE_FD,
                                       [REQUEST_CATCH_UP] = 0};
    struct symbolizer_message *message = &letter->message;
    struct iovec parts[] = {{&message->request, sizeof message->request},
                            {letter->texts, sizeof letter->texts - 2}};
    union passed_descriptors rights = {.space = {0}};
    struct msghdr whole = {.msg_iov = parts,
                           .msg_iovlen = sizeof parts / sizeof *parts,
                           .msg_control = &rights,
                           .msg_controllen = CMSG_LEN(sizeof message->fds)};
    struct timeval patience = {.tv_sec = SENDER_SECONDS};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    ssize_t size = recvmsg(connection, &whole, MSG_CMSG_CLOEXEC);
    if (size >= 0 && rights.head.cmsg_type == SCM_RIGHTS)
        message->fd_count = (rights.head.cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(message->fds, rights.space + CMSG_LEN(0), message->fd_count * sizeof(int));
    message->build_id = letter->texts;
    message->path = letter->texts + strlen(letter->texts) + 1;
    return size >= (ssize_t)sizeof message->request && message->request.kind <= REQUEST_CATCH_UP &&
           message->fd_count == fd_counts[message->request.kind];
}

static void queue(struct letter *letter)
{
    uint32_t kind = letter->message.request.kind;
    if (kind == REQUEST_FOLLOW || kind == REQUEST_HOLD)
        answer_and_close(letter, 0);
    *inbox.last = letter;
    inbox.last = &letter->next;
    inbox.is_awaited |= letter->connection >= 0;
    if (inbox.is_awaited)
        pthread_cond_signal(&inbox.has_come);
}

/* The caller holds the lock. False if there was no connection, or none could be taken. */
static bool accept_all(void)
{
    bool accepted = false;
    for (int connection; (connection = accept4(inbox.listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct letter *letter = is_own_peer(connection) ? calloc(1, sizeof *letter) : NULL;
        if (letter)
            letter->connection = -1;
        if (letter && receive(letter, connection)) {
            letter->connection = connection;
            queue(letter);
        } else {
            letters_close(letter, 0);
            close(connection);
        }
        accepted = true;
    }
    return accepted;
}

static void *listen_for_ever(void *unused)
{
    for (;;) {
        poll(&(struct pollfd){.fd = inbox.listener, .events = POLLIN}, 1, -1);
        pthread_mutex_lock(&inbox.lock);
        bool accepted = accept_all();
        pthread_mutex_unlock(&inbox.lock);
        if (!accepted)
            poll(NULL, 0, RETRY_MS);
    }
    return unused;
}

bool inbox_open(int listener)
{
    int is_listening = 0;
    socklen_t size = sizeof is_listening;
    getsockopt(listener, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &size);
    inbox.listener = listener;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&inbox.has_come, &attributes);
    pthread_t thread;
    return is_listening && pthread_create(&thread, NULL, listen_for_ever, NULL) == 0;
}

void inbox_wait(int64_t ns)
{
    struct timespec deadline = cct_ns_timespec((int64_t)cct_now_ns() + ns);
    pthread_mutex_lock(&inbox.lock);
    while (!inbox.is_awaited &&
           pthread_cond_timedwait(&inbox.has_come, &inbox.lock, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&inbox.lock);
}

bool inbox_is_awaited(void)
{
    pthread_mutex_lock(&inbox.lock);
    bool is_awaited = inbox.is_awaited;
    pthread_mutex_unlock(&inbox.lock);
    return is_awaited;
}

struct letter *inbox_take(bool only_modules)
{
    struct letter *taken = NULL;
    struct letter **last_taken = &taken;
    pthread_mutex_lock(&inbox.lock);
    accept_all();
    for (inbox.last = &inbox.first; *inbox.last;) {
        struct letter *letter = *inbox.last;
        if (only_modules && letter->message.request.kind != REQUEST_HOLD) {
            inbox.last = &letter->next;
            continue;
        }
        *inbox.last = letter->next;
        *last_taken = letter;
        last_taken = &letter->next;
    }
    *last_taken = NULL;
    inbox.is_awaited &= only_modules;
    pthread_mutex_unlock(&inbox.lock);
    return taken;
}

void inbox_exit_if_empty(void)
{
    pthread_mutex_lock(&inbox.lock);
    if (!inbox.first)
        _exit(0);
    pthread_mutex_unlock(&inbox.lock);
}
