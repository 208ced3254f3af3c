/* Reads profiles through their descriptors, so that they may be moved or in another container. */
#include "lib/symbolizer/clients.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int take_fd(struct symbolizer_message *message, size_t index)
{
    int fd = index < message->fd_count ? message->fds[index] : -1;
    message->fds[index] = -1;
    return fd;
}

static bool is_same_file(int a, int b)
{
    struct stat first;
    struct stat second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* A process whose file was removed ends with another, which is then read from its start. */
void followers_add(struct follower **list, struct symbolizer_message *message)
{
    bool is_read = false;
    for (struct follower *known = *list; known; known = known->next) {
        if (known->process.pid != message->request.pid ||
            known->process.start_ns != message->request.start_ns)
            continue;
        known->has_ended = true;
        is_read |= is_same_file(known->fd, message->fds[REQUEST_PROFILE_FD]);
    }
    struct follower *follower =
        is_read && message->request.kind == REQUEST_FINISH ? NULL : calloc(1, sizeof *follower);
    if (!follower)
        return;
    follower->next = *list;
    follower->process = message->request;
    follower->fd = take_fd(message, REQUEST_PROFILE_FD);
    follower->lifeline = take_fd(message, REQUEST_LIFELINE_FD);
    *list = follower;
}

static bool is_alive(const struct follower *follower)
{
    return fcntl(follower->lifeline, F_ADD_SEALS, F_SEAL_WRITE) != 0 && errno == EBUSY;
}

static bool refresh(struct follower *follower, struct run *run)
{
    struct cct_error error;
    if (follower->merge.run)
        return cct_profile_refresh(&follower->profile, &error);
    char path[sizeof CCT_OWN_FD "-2147483648"];
    snprintf(path, sizeof path, CCT_OWN_FD "%d", follower->fd);
    if (!cct_profile_open(&follower->profile, (struct cct_place){path, 0}, &error))
        return false;
    merge_begin(&follower->merge, run, &follower->profile);
    return true;
}

void followers_read(struct follower *list, struct run *run)
{
    struct cct_error error;
    for (struct follower *follower = list; follower; follower = follower->next) {
        follower->has_ended |= !is_alive(follower);
        if (refresh(follower, run) && merge_catch_up(&follower->merge, &error))
            merge_paths(&follower->merge);
    }
}

void followers_drop_ended(struct follower **list)
{
    for (struct follower *follower; (follower = *list);) {
        if (!follower->has_ended) {
            list = &follower->next;
            continue;
        }
        *list = follower->next;
        merge_end(&follower->merge);
        cct_profile_free(&follower->profile);
        close(follower->fd);
        if (follower->lifeline >= 0)
            close(follower->lifeline);
        free(follower);
    }
}
