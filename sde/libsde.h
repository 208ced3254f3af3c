/* PAPI's libsde, loaded at run time and called only through its table of functions. */
#ifndef SDE_LIBSDE_H
#define SDE_LIBSDE_H

#include "cct/error.h"

#include <sde_lib.h>

/* Fills all 17 entries. Must run before PAPI_library_init, which looks for libsde's symbols. */
bool libsde_load(papi_sde_fptr_struct_t *table, struct cct_error *error);

#endif
