/* Checks an event's name for a tool, which would take any name and print -1. */
#ifndef SDE_EXPLAIN_H
#define SDE_EXPLAIN_H

#include "lib/analysis/events/index.h"

/* `name` is without SDE_PREFIX. `directory` is only for the explanation. */
bool event_exists(const struct index *index, const char *name, const char *directory,
                  struct cct_error *error);

/* Warns, unless the last warning was the same: PAPI may look a name up several times over. */
void explain_once(const struct cct_error *error, const char *consequence);

#endif
