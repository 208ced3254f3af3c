/* Lets the program, and its exit, ask every source for the device times that it is holding back. */
#ifndef RUNTIME_FLUSH_H
#define RUNTIME_FLUSH_H

#include <pthread.h>
#include <stdlib.h>

/* A source calls this once, when its driver is up. */
void flush_register(void (*flush)(void));

void flush_sources(void);

/* One whose flush withholds finished work behind unfinished work also gives a way to force it. */
void flush_register_forced(void (*flush)(void), void (*forced)(void));

/* For an ending: unfinished work may lose its times. Each source's wait has a bound. */
void flush_sources_for_good(void);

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
