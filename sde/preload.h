/* The library's other use: preloaded into a PAPI tool, it serves another run's events. */
#ifndef SDE_PRELOAD_H
#define SDE_PRELOAD_H

#include "lib/common/plugin/libsde.h"

bool preload_serves(void);

/* Serves through this table, if the preload had no other way to reach the tool's libsde. */
void preload_offer_table(const papi_sde_fptr_struct_t *table);

#endif
