/*
 * A tool with PAPI linked into it, as PAPI's own are when built from source. It exports nothing, so
 * the loader cannot tell us what it holds.
 */
#ifndef SDE_STATIC_PAPI_H
#define SDE_STATIC_PAPI_H

#include "lib/common/plugin/libsde.h"

enum static_papi {
    /* Any PAPI in the process reads the shared libsde. */
    STATIC_PAPI_HARMLESS,
    STATIC_PAPI_WITHOUT_COMPONENT,
    /* It reads only the copy of libsde that is in the program. */
    STATIC_PAPI_WITH_LIBSDE,
};

enum static_papi static_papi_in_program(void);

/* Fills the table with that copy's functions. False if the program's symbols were stripped. */
bool static_papi_load(papi_sde_fptr_struct_t *table);

/* One of that copy's functions, or NULL. */
void *static_papi_function(const char *name);

#endif
