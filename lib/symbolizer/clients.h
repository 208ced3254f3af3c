/* The profiles of the node's processes, whose call paths are merged into one run as they grow. */
#ifndef SYMBOLIZER_CLIENTS_H
#define SYMBOLIZER_CLIENTS_H

#include "lib/analysis/merge/merge.h"
#include "lib/common/directory/symbolizer_socket.h"

struct follower {
    struct follower *next;
    struct symbolizer_request process;
    int fd;
    int lifeline;
    bool has_ended;
    /* Zeroed until the file has been read. */
    struct cct_profile profile;
    struct merge merge;
};

/* For a REQUEST_FOLLOW or a REQUEST_FINISH. Takes the descriptors that it needs. */
void followers_add(struct follower **list, struct symbolizer_message *message);

/* Adds the new contexts and leaves to the run. One that has ended is read for the last time. */
void followers_read(struct follower *list, struct run *run);

void followers_drop_ended(struct follower **list);

#endif
