/* A thread's cache of what is known about each code address that it has met on its stack. */
#ifndef RUNTIME_CAPTURE_SITES_H
#define RUNTIME_CAPTURE_SITES_H

#include "cct/write/writer.h"
#include "lib/runtime/capture/frame_rule.h"

enum site_role {
    SITE_PROGRAM,
    /* In the C library or the loader, or at the entry point. Paths begin below the outer ones. */
    SITE_STARTUP,
    /* No path has those that follow. */
    SITE_DRIVER,
    /* Ours, as around the program's signal handler. */
    SITE_OWN,
    /* Python's, whose frames take their place. The second runs a frame of 3.9. */
    SITE_INTERPRETER,
    SITE_EVAL,
};

struct site {
    /* As the stack has it: a return address, unless the frame was interrupted. */
    uintptr_t pc;
    /* The walk adds it. */
    uintptr_t sp;
    cct_frame frame;
    struct frame_rule rule;
    enum site_role role;
};

/*
 * Without a writer there are no modules to number. A frame then has its whole address as offset,
 * and in place of the module a tag, which tells most modules that were ever loaded there apart.
 */
struct sites {
    struct cct_writer *writer;
    struct cct_map by_address;
    struct cct_arena arena;
    struct known_module *modules;
    /* Set while a module that can be unloaded is cached, and then `unloads` is worth checking. */
    bool may_go_stale;
    uint64_t unloads;
};

/* `exact` says that `pc` is where the frame was interrupted. False when out of memory or disk. */
bool sites_describe(struct sites *sites, uintptr_t pc, bool exact, struct site *site);

/* Whether a frame that was described without a writer still stands for the same code. */
bool sites_is_still_loaded(cct_frame frame);

void sites_clear(struct sites *sites);

#endif
