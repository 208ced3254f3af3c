/* Lets a thread that a signal has interrupted run on for a moment, and release its locks. */
#ifndef RUNTIME_INTERRUPTION_H
#define RUNTIME_INTERRUPTION_H

#include <signal.h>
#include <stdbool.h>

/*
 * Takes a handler's arguments. If it is true the handler must return, and the signal will come
 * again. It is false wherever the program could tell that from a signal that merely came later.
 */
bool interruption_postpone(const siginfo_t *info, const ucontext_t *context);

#endif
