/* State that a module keeps for each process, as _Thread_local keeps it for each thread. */
#ifndef RUNTIME_PROCESS_PROCESS_LOCAL_H
#define RUNTIME_PROCESS_PROCESS_LOCAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Declares __start_NAME and __stop_NAME, which the linker defines and lld would export. */
#define SECTION_BOUNDS(name)                                                                       \
    __attribute__((visibility("hidden"))) extern char __start_##name[], __stop_##name[]
#define SECTION_SIZE(name) ((uintptr_t)__stop_##name - (uintptr_t)__start_##name)
#define OFFSET_IN_SECTION(name, variable) ((uintptr_t) & (variable) - (uintptr_t)__start_##name)

SECTION_BOUNDS(process_local);

/* This process's copy of that section. */
extern char *_Atomic process_locals;

/*
 * Defines `name()`, which gives a `type` that starts as zeros, and does so again in a forked child,
 * however it was forked. Call it only once process_locals_create has succeeded, as it has in a
 * process that records. The variable itself is never used: it only reserves a place.
 */
#define PROCESS_LOCAL(type, name)                                                                  \
    static __typeof__(type) *name(void)                                                            \
    {                                                                                              \
        static __typeof__(type) place __attribute__((section("process_local"), used));             \
        return (void *)(process_locals + OFFSET_IN_SECTION(process_local, place));                 \
    }

/* Safe to repeat. False, after one warning, when memory is short. */
bool process_locals_create(void);

/* Zeroed pages that are zero again in a forked child; or NULL. */
void *process_private_pages(size_t size);

#endif
