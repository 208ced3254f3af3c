/* Reads profiles through their descriptors, so that they may be moved or in another container. */
#include "lib/symbolizer/clients.h"

#include "lib/analysis/merge/merge.h"
#include "lib/symbolizer/generated_names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct client {
    struct client *next;
    struct symbolizer_request process;
    int fd;
    int lifeline;
    bool has_ended;
    /* Zeroed until the file has been read. */
    struct cct_profile profile;
    struct merge merge;
};

static struct client *clients;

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

static bool is_same_process(const struct symbolizer_request *a, const struct symbolizer_request *b)
{
    return a->pid == b->pid && a->start_ns == b->start_ns;
}

/* A process whose file was removed ends with another, which is then read from its start. */
void clients_add(struct symbolizer_message *message)
{
    bool is_read = false;
    for (struct client *known = clients; known; known = known->next) {
        if (!is_same_process(&known->process, &message->request))
            continue;
        known->has_ended = true;
        is_read |= is_same_file(known->fd, message->fds[REQUEST_PROFILE_FD]);
    }
    struct client *client =
        is_read && message->request.kind == REQUEST_FINISH ? NULL : calloc(1, sizeof *client);
    if (!client)
        return;
    client->next = clients;
    client->process = message->request;
    client->fd = take_fd(message, REQUEST_PROFILE_FD);
    client->lifeline = take_fd(message, REQUEST_LIFELINE_FD);
    clients = client;
}

static bool is_alive(const struct client *client)
{
    return fcntl(client->lifeline, F_ADD_SEALS, F_SEAL_WRITE) != 0 && errno == EBUSY;
}

static bool refresh(struct client *client, struct run *run)
{
    struct cct_error error;
    if (client->merge.run)
        return cct_profile_refresh(&client->profile, &error);
    char path[sizeof CCT_OWN_FD "-2147483648"];
    snprintf(path, sizeof path, CCT_OWN_FD "%d", client->fd);
    if (!cct_profile_open(&client->profile, (struct cct_place){path, 0}, &error))
        return false;
    merge_begin(&client->merge, run, &client->profile);
    return true;
}

void clients_read(struct run *run)
{
    struct cct_error error;
    for (struct client *client = clients; client; client = client->next) {
        client->has_ended |= !is_alive(client);
        if (refresh(client, run) && merge_catch_up(&client->merge, &error))
            merge_paths(&client->merge);
    }
}

bool clients_name_generated_code(void)
{
    bool has_changed = false;
    for (struct client *client = clients; client; client = client->next)
        has_changed |=
            client->merge.run && generated_names_update(&client->merge, client->has_ended);
    return has_changed;
}

static bool is_followed(const struct symbolizer_request *process)
{
    const struct client *client = clients;
    while (client && !is_same_process(&client->process, process))
        client = client->next;
    return client != NULL;
}

void clients_drop_ended(void)
{
    struct client **list = &clients;
    for (struct client *client; (client = *list);) {
        if (!client->has_ended) {
            list = &client->next;
            continue;
        }
        *list = client->next;
        if (!is_followed(&client->process))
            generated_names_drop(&client->process);
        merge_end(&client->merge);
        cct_profile_free(&client->profile);
        close(client->fd);
        if (client->lifeline >= 0)
            close(client->lifeline);
        free(client);
    }
}

bool clients_remain(void)
{
    return clients != NULL;
}
