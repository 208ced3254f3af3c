/* Keeps the process's own PAPI events up to date. Without PAPI each of these is one load. */
#ifndef RUNTIME_ROWS_PAPI_H
#define RUNTIME_ROWS_PAPI_H

#include "lib/common/plugin/papi_plugin.h"

#include <link.h>

/* At load: attaches if the settings say so, or if the process has PAPI. The function tells the
 * signals whose handler only stands in for the default action. */
void papi_start(char *const *arguments, bool (*has_our_handler)(int signal));

/* For each library as it starts: attaches before the first call of a PAPI that is loaded later. */
void papi_notice(const struct dl_phdr_info *library);

/* `table` is a host's or NULL. Gives libsde's handle for us, unless `library` is NULL. */
bool papi_attach(const void *table, bool table_is_whole, unsigned extras, void **library,
                 struct cct_error *error);

/* True on a thread that is inside libsde for us, as an overflow handler is. */
bool papi_is_busy(void);

/* Call after adding a row or a metric to the profile. */
void papi_follow(void);

void papi_request(const char *name);
void papi_bind_late_names(void);

/* At exit: warns of names that were asked for and never appeared. */
void papi_finish(void);

/* False without PAPI. */
bool papi_reset(void);

/* The extras that are on, and the flags of papi_plugin.h. The rest does nothing unless its own is.
 */
extern _Atomic unsigned papi_extras;

void papi_count(enum cct_kind kind, uint64_t count, uint64_t bytes);
void papi_time_kernel(uint64_t ns);
void papi_store_times(void);
void papi_hold(cct_handle context, bool begins);

#endif
