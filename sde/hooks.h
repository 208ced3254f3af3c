/*
 * Tells us when PAPI asks libsde for an event. libsde answers any name with a placeholder that
 * reads -1, and has no call of its own that would tell the library.
 */
#ifndef SDE_HOOKS_H
#define SDE_HOOKS_H

#include "lib/common/plugin/libsde.h"

/* They run on the thread that asks, and outside libsde's lock. */
struct hooks {
    /* libsde has just found `name`, or made a placeholder. False has PAPI refuse the event. */
    bool (*looked_up)(const char *name, bool is_in_our_library);
    /* Called at each step of an enumeration, unless NULL. */
    void (*listing)(void);
    /* Called before the read of any event, unless NULL. PAPI holds a lock of its own. */
    void (*reading)(void);
    /* Unless NULL, is given the names that libsde has when the hooks are installed. */
    bool (*found)(const char *name, bool is_in_our_library);
    /* A subject may be written as in the source. See event_name_respell. */
    bool respells;
};

/* Hooks the copy of libsde that the process's PAPI reads, if it can be found. */
void hooks_install(const struct hooks *hooks);

/* Whether this table leads to that copy. */
bool hooks_cover(const papi_sde_fptr_struct_t *table);

#endif
