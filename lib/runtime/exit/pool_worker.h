/* Tells a worker that its own program has no more use for from a process that is cut short. */
#ifndef RUNTIME_EXIT_POOL_WORKER_H
#define RUNTIME_EXIT_POOL_WORKER_H

#include <signal.h>
#include <stdbool.h>

/* For the constructor. */
void pool_worker_note_origin(char *const *arguments);

/* Whether this signal is a normal ending, as a pool's of Python is. Safe in its handler. */
bool pool_ends_worker(const siginfo_t *info);

#endif
