/* What the runtime asks of the sources of events, without knowing any of them. */
#ifndef RUNTIME_PROCESS_SOURCES_H
#define RUNTIME_PROCESS_SOURCES_H

#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

/* Any function may be NULL, and each is called whether or not the source's driver has started. */
struct source {
    /* When the runtime is loaded. */
    void (*load)(void);
    /* For each library as it starts: perhaps more than once, and perhaps before `load`. */
    void (*notice_library)(const struct dl_phdr_info *library);
    /* Before a new row names a device, with no lock held: records the devices' identities. */
    void (*identify_devices)(void);
    /* Delivers the device times of finished work. */
    void (*flush)(void);
    /*
     * For an ending, in place of `flush`, if finished work can be withheld behind unfinished work.
     * That loses its times. The wait has a bound.
     */
    void (*force)(void);
    /* Whether the caller may hold a lock that those two need. Safe in a signal handler. */
    bool (*may_need_this_thread)(void);
    /* At exit: before any handler has run; before other libraries' destructors; and after them. */
    void (*begin_exit)(void);
    void (*unload)(void);
    void (*end)(void);
    /* Nothing was recorded: may warn, and gives words to add to the runtime's warning, or NULL. */
    const char *(*explain_silence)(void);
};

/* Calls a function of each source that has it. A table ends in NULL. */
#define CALL_SOURCES(table, function, ...)                                                         \
    for (const struct source *const *each = (table); *each; each++)                                \
        if ((*each)->function)                                                                     \
    (*each)->function(__VA_ARGS__)

/* For the first constructor. */
void sources_install(const struct source *const *table);

/* Each calls that function of every source. */
void sources_identify_devices(void);
void sources_flush(void);
void sources_begin_exit(void);
void sources_force(void);
bool sources_may_need_this_thread(void);

/* For an ending: forces those that can be forced, and flushes the others. */
void sources_flush_for_good(void);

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
