/* Each thread counts itself in and out, so there are never fewer of them than the count says. */
#include "lib/runtime/os/own_threads.h"

#include "lib/runtime/os/fork_gate.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OWN_STACK_SIZE = 8 * 1024 * 1024,
    /* /proc/self/task has a link for each thread. These are its own two, and the main thread's. */
    OTHER_LINKS = 3,
};

static _Atomic uint64_t started;
static _Atomic uint64_t ended;

struct start {
    void *(*function)(void *);
    void *data;
};

sigset_t thread_block_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

static void count_end(void *start)
{
    ended++;
    free(start);
}

static void *run_counted(void *data)
{
    const struct start *start = data;
    void *result;
    started++;
    pthread_cleanup_push(count_end, data);
    result = start->function(start->data);
    pthread_cleanup_pop(true);
    return result;
}

int own_threads_create(pthread_t *thread, const pthread_attr_t *attributes,
                       void *(*function)(void *), void *data)
{
    struct start *start = malloc(sizeof *start);
    if (start)
        *start = (struct start){function, data};
    sigset_t before = thread_block_signals();
    /* A vendor's library may abort if it gets no thread, so it gets one that is not counted. */
    int error = start ? pthread_create(thread, attributes, run_counted, start)
                      : pthread_create(thread, attributes, function, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        free(start);
    return error;
}

bool thread_start_own(pthread_t *thread, void *(*function)(void *), void *data)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, OWN_STACK_SIZE);
    int error = own_threads_create(thread, &attributes, function, data);
    pthread_attr_destroy(&attributes);
    return !error;
}

bool thread_start_detached(const char *name, void *(*function)(void *), void *data)
{
    pthread_t thread;
    if (!thread_start_own(&thread, function, data))
        return false;
    if (name)
        pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

/* The process's link to its program goes with the main thread. */
bool own_threads_are_alone(void)
{
    char byte;
    if (readlink("/proc/self/exe", &byte, 1) >= 0 || errno != ENOENT)
        return false;
    uint64_t ends = ended;
    uint64_t starts = started;
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && ended == ends &&
           tasks.st_nlink == OTHER_LINKS + starts - ends;
}

static void forget_parent(void)
{
    started = 0;
    ended = 0;
}

IN_FORKED_CHILD(forget_parent)
