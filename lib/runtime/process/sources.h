/* Lets the program, and its exit, ask every source for the device times that it is holding back. */
#ifndef RUNTIME_PROCESS_SOURCES_H
#define RUNTIME_PROCESS_SOURCES_H

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

/* A source calls this once, when its driver is up. */
void flush_register(void (*flush)(void));

/* In place of that, for the one source that withholds finished work behind unfinished work. */
struct forced_flush {
    void (*flush)(void);
    /* Unfinished work loses its times. Its wait has a bound. */
    void (*force)(void);
    /* Whether the caller may hold a lock that those need. Safe in a signal handler. */
    bool (*may_need_this_thread)(void);
};

void flush_register_forced(const struct forced_flush *source);

void sources_flush(void);

/* For an ending: that source alone, and all of them. */
void sources_force(void);
void sources_flush_for_good(void);

bool sources_may_need_this_thread(void);

/*
 * For new work, which a later exit handler may bring. `flush` is the source's own handler, and
 * leaves its thread in `flushed_by`. One that is registered during exit runs next, and so still
 * before the driver's teardown.
 */
static inline void flush_again_at_exit(_Atomic pthread_t *flushed_by, void (*flush)(void))
{
    if (__builtin_expect(*flushed_by != 0, 0) && pthread_equal(*flushed_by, pthread_self())) {
        *flushed_by = 0;
        atexit(flush);
    }
}

#endif
