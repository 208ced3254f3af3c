/* The requests that have come to the symbolizer. A thread takes them, so that no sender waits. */
#ifndef SYMBOLIZER_REQUEST_QUEUE_H
#define SYMBOLIZER_REQUEST_QUEUE_H

#include "lib/common/directory/symbolizer_socket.h"

#include <limits.h>

struct letter {
    struct letter *next;
    /* Its descriptors are the letter's, and -1 once they have been taken. */
    struct symbolizer_message message;
    int connection;
    char texts[2 * PATH_MAX];
};

bool inbox_open(int listener);

/* Returns early if someone waits for an answer. */
void inbox_wait(int64_t ns);
bool inbox_is_awaited(void);

/* All that were sent before this call, oldest first; or only those that bring a module. */
struct letter *inbox_take(bool only_modules);

/* Ends the process, unless there is a letter. A sender that has had no answer starts another. */
void inbox_exit_if_empty(void);

/* Answers each that is waiting, and frees the list. */
void letters_close(struct letter *letters, int answer);

#endif
