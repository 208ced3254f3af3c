/* Lets a thread that a signal has interrupted run on for a moment, and release its locks. */
#ifndef RUNTIME_EXIT_INTERRUPTION_H
#define RUNTIME_EXIT_INTERRUPTION_H

#include <signal.h>
#include <stdbool.h>

struct interruption {
    const siginfo_t *info;
    unsigned postponements;
    /* False after 100 of them, and for a signal that the process has sent itself. */
    bool can_wait;
    /* A system call may fail with EINTR if the handler returns. */
    bool may_end_call;
};

/* Takes a handler's arguments. For a signal that comes again, `info` becomes the first one's. */
struct interruption interruption_begin(siginfo_t *info, const ucontext_t *context);

/* If this is true the handler must return, and the signal will come again after that long. */
bool interruption_postpone(const struct interruption *interruption, long ns);

#endif
