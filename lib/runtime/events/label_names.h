/* Turns labels into names that the profile keeps, within bounds: a label may have a loop's number.
 */
#ifndef RUNTIME_EVENTS_LABEL_NAMES_H
#define RUNTIME_EVENTS_LABEL_NAMES_H

#include "lib/runtime/ranges/range_names.h"
#include "lib/runtime/thread/thread.h"

/*
 * The name to record for a label, which lasts as long as the profile; or NULL if it has none.
 * `symbol` is that of the kernel that it labels, or NULL. A known label takes no lock.
 */
const char *label_stored(struct thread *thread, const char *label, const char *symbol);

/* Whether it may be what typeid calls a functor, which a model gives for want of a label. */
bool label_may_be_type(const char *label);

/* Joins the parts, which end in NULL, as far as they fit. */
void label_join(char joined[RANGE_NAME_SIZE], const char *const *parts);

#endif
