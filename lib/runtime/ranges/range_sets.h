/* Stores open ranges as sets of attributes, and tells fewer of them apart as the tables fill. */
#ifndef RUNTIME_RANGES_RANGE_SETS_H
#define RUNTIME_RANGES_RANGE_SETS_H

#include "lib/runtime/ranges/range_names.h"
#include "lib/runtime/thread/thread.h"

/* The set `rest` with one more range or mark. The default domain's name is "".
 * If there is no room for it, it is left out and counted. */
uint32_t range_set_with(struct thread *thread, uint32_t rest, enum cct_attribute_kind kind,
                        const char *domain, const char *name);

/* The strings of a domain and a name, in halves. The timeline has a limit of names of its own. */
uint64_t range_names_for_timeline(struct thread *thread, const char *domain, const char *name);

/* The set that a new row may have in place of `set`. Count the row once it is made. */
uint32_t range_set_for_new_row(struct thread *thread, uint32_t set);
void range_set_count_row(uint32_t set);

/* Counts, and warns once, that a name or a nesting was past a limit. */
void range_set_count_loss(void);

#endif
