/* The one table through which every call to libsde goes. */
#ifndef COMMON_PLUGIN_LIBSDE_H
#define COMMON_PLUGIN_LIBSDE_H

#include "cct/base/error.h"

#include <sde_lib.h>

struct libsde {
    papi_sde_fptr_struct_t table;
    /* What the table's `init` gave. */
    papi_handle_t library;
};

/* Fills all 17 entries with the functions that `find` gives for their names. */
bool libsde_fill(papi_sde_fptr_struct_t *table, void *(*find)(const char *name, void *data),
                 void *data, struct cct_error *error);

/* Fills it from the shared libsde. Call it before PAPI_library_init, which looks for libsde's
 * symbols. */
bool libsde_load(papi_sde_fptr_struct_t *table, struct cct_error *error);

/*
 * Copies a host's table. PAPI's own macro leaves the two entries of counting sets unset, so they
 * are replaced if the table is libsde's, and otherwise cleared unless `is_whole`.
 */
bool libsde_adopt(papi_sde_fptr_struct_t *table, const papi_sde_fptr_struct_t *given, bool is_whole,
                  struct cct_error *error);

/* False if the process has a libpapi that cannot read software-defined events. */
bool libsde_has_reader(struct cct_error *error);

/* Says that `file` holds such a libpapi, and returns false. */
bool libsde_fail_without_reader(struct cct_error *error, const char *file);

#endif
