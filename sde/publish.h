/* Registers a run's events with libsde. */
#ifndef SDE_PUBLISH_H
#define SDE_PUBLISH_H

#include "sde/catalog.h"
#include "sde/libsde.h"

enum {
    /* Registering takes quadratic time: about 8 ms for this many, and over a second for 100,000. */
    MAX_LISTED_EVENTS = 10000
};

/*
 * Registers every total, every event named in `arguments` or PAPI_EVENTS, and up to
 * MAX_LISTED_EVENTS of the others that are not 0. They keep their values after the catalog is
 * freed.
 */
void sde_publish(const papi_sde_fptr_struct_t *sde, const struct catalog *catalog,
                 char *const *arguments);

#endif
