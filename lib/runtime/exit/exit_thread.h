/*
 * A thread that does an ending's work. The thread that ends the process may be in a signal handler,
 * and hold any lock, so it only asks and waits. The exit thread also ends a process in which only
 * gpucct's threads are left.
 */
#ifndef RUNTIME_EXIT_EXIT_THREAD_H
#define RUNTIME_EXIT_EXIT_THREAD_H

#include "cct/base/clock.h"

#include <stdbool.h>

/* It leaves time to copy a large profile, and is less than a batch system gives. */
#define LONGEST_ENDING_NS (10 * CCT_NS_PER_SECOND)

/* They are done in this order. */
enum exit_task {
    /* Collects the times of finished work, at the price of those of unfinished work. */
    TASK_FLUSH = 1,
    /* The part of that which is quick unless another thread is in its way. */
    TASK_FORCE = 2,
    /* Brings the names, and the copy of a staged or removed profile, up to date. */
    TASK_COPY = 4,
    /* Marks the profile finished, and makes the last copy. */
    TASK_CLOSE = 8,
    /* Takes that back. */
    TASK_REOPEN = 16,
};

/* Call once in each process that records. False, after a warning, if there can be none. */
bool exit_thread_start(void);

/* The rest are safe in signal handlers. This is false in a child of fork or vfork. */
bool exit_thread_is_here(void);

/* Asks for a set of tasks. False if they are not done by the deadline; they then go on. */
bool exit_thread_run(unsigned tasks, uint64_t deadline_ns);

#endif
