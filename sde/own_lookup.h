/* What a process does when its own PAPI asks for an event by name. Under the plug-in's lock. */
#ifndef SDE_OWN_LOOKUP_H
#define SDE_OWN_LOOKUP_H

#include "sde/publish.h"

/*
 * Makes the event readable. Any name of the right form will do, since the kernel may be yet to run
 * and the metric yet to be defined. False, with a warning, for one that no event can have.
 * Outside `is_ours`, the name is in a host's library, which has events of its own too.
 */
bool own_lookup_serve(struct publisher *publisher, const char *name, bool is_ours);

/* Whether the event has device times in it. It needs no lock. */
bool own_lookup_is_timed(const char *name);

/* At exit: warns of the names that were asked for and have read 0 for want of a subject. */
void own_lookup_explain(const struct publisher *publisher, const char *path);

#endif
