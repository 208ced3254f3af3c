/* The threads that are there only for gpucct, and which must not keep a process alive. */
#ifndef RUNTIME_OS_OWN_THREADS_H
#define RUNTIME_OS_OWN_THREADS_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Blocks every signal on the calling thread, and returns the mask that it had. */
sigset_t thread_block_signals(void);

/* Starts a thread of gpucct's own, to which the program's signals are never delivered. */
bool thread_start_own(pthread_t *thread, void *(*function)(void *), void *data);

/* The same for one that nobody joins. `name` may be NULL. */
bool thread_start_detached(const char *name, void *(*function)(void *), void *data);

/* Stands in for pthread_create in a library that starts threads only for us. */
int own_threads_create(pthread_t *thread, const pthread_attr_t *attributes,
                       void *(*function)(void *), void *data);

/* Whether the main thread has ended by pthread_exit, and every other of the program's has too. */
bool own_threads_are_alone(void);

#endif
