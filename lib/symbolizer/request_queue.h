/* The requests that have come to the symbolizer. A thread takes them, so that no sender waits. */
#ifndef SYMBOLIZER_REQUEST_QUEUE_H
#define SYMBOLIZER_REQUEST_QUEUE_H

#include "lib/common/directory/symbolizer_socket.h"

#include <limits.h>

struct queued_request {
    struct queued_request *next;
    /* Its descriptors are its own, and -1 once they have been taken. */
    struct symbolizer_message message;
    int connection;
    char texts[2 * PATH_MAX];
};

bool request_queue_open(int listener);

/* Returns early if someone waits for an answer. */
void request_queue_wait(int64_t ns);
bool request_queue_is_awaited(void);

/* All that were sent before this call, oldest first; or only those that bring a module. */
struct queued_request *request_queue_take(bool only_modules);

/* Ends the process, unless there is a request. A sender that has had no answer starts another. */
void request_queue_exit_if_empty(void);

/* Answers each that is waiting, and frees the list. */
void requests_close(struct queued_request *requests, int answer);

#endif
