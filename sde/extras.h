/* The events that libsde keeps itself. Each costs time on every operation, so it is opt-in. */
#ifndef SDE_EXTRAS_H
#define SDE_EXTRAS_H

#include "cct/format/metrics.h"
#include "lib/common/plugin/libsde.h"

/* Makes those of `wanted` that this table does not have yet. `sde` must never go away. */
bool extras_enable(const struct libsde *sde, unsigned wanted, struct cct_error *error);

/* The extra that has an event of this name, or 0. */
unsigned extras_with_event(const char *name);

/* As in struct papi_plugin. */
void extras_count(enum cct_kind kind, uint64_t count, uint64_t bytes);
void extras_time_kernel(uint64_t ns);
void extras_store_times(void);
void extras_hold(cct_handle context, bool begins);
void extras_reset(void);

#endif
