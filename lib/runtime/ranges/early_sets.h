/*
 * Sets of ranges for a process that has no profile yet. Ranges alone do not open one, but those
 * before the first GPU call belong in it. A forked child keeps them.
 */
#ifndef RUNTIME_RANGES_EARLY_SETS_H
#define RUNTIME_RANGES_EARLY_SETS_H

#include "lib/runtime/thread/thread.h"

/* As range_set_for_tally. What the caller's `cache` has costs no lock. */
uint32_t early_set_with(struct cct_map *cache, uint32_t rest, enum cct_attribute_kind kind,
                        const char *domain, const char *name);

/* The set that stands for those past a limit, or 0. */
uint32_t early_set_other(void);

/* The same ranges as a set of the profile. */
uint32_t early_set_store(struct thread *thread, uint32_t set);

#endif
