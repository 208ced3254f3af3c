/* Stores open ranges as sets of attributes, and tells fewer of them apart as the tables fill. */
#ifndef RUNTIME_RANGES_RANGE_SETS_H
#define RUNTIME_RANGES_RANGE_SETS_H

#include "lib/runtime/ranges/range_names.h"
#include "lib/runtime/thread/thread.h"

/* What a set is wanted for. Each has its own limits, so tallies take no room from operations. */
enum set_use {
    SET_OF_WORK,
    SET_OF_TALLY,
    SET_USES,
};

enum {
    TALLY_SETS_IN_EIGHTH = 1 << 11
};

/*
 * Marks a tally's set that lacks a name or a level for want of room, and the sets that extend it.
 * It is a bit of the id, so that another thread reads both at once.
 */
#define STAND_IN (UINT32_C(1) << 31U)

/* The set `rest` with one more range or mark. The default domain's name is "".
 * If there is no room for it, it is left out and counted. */
uint32_t range_set_with(struct thread *thread, uint32_t rest, enum cct_attribute_kind kind,
                        const char *domain, const char *name);

/* The same for a tally. A stand-in is no loss, since an operation inside it gets its own set. */
uint32_t range_set_for_tally(struct thread *thread, uint32_t rest, enum cct_attribute_kind kind,
                             const char *domain, const char *name);

/* And for a tally's range that has passed the limits already. */
uint32_t range_set_admitted(struct thread *thread, uint32_t rest, enum cct_attribute_kind kind,
                            const char *domain, const char *name);

/* The strings of a domain and a name, in halves. The timeline has a limit of names of its own. */
uint64_t range_names_for_timeline(struct thread *thread, const char *domain, const char *name);

/* The set that a new row may have in place of `set`. Count the row once it is made. */
uint32_t range_set_for_new_row(struct thread *thread, uint32_t set);
void range_set_count_row(uint32_t set);

/* Likewise for a tally's row. */
uint32_t range_set_for_new_tally(struct thread *thread, uint32_t set);
void range_set_count_tally(void);

#endif
