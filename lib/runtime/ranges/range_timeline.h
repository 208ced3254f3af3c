/* Ranges and marks in the timeline. Call these outside the thread's slot. */
#ifndef RUNTIME_RANGES_RANGE_TIMELINE_H
#define RUNTIME_RANGES_RANGE_TIMELINE_H

#include "cct/format/interval.h"

struct timeline_range {
    /* NULL if there is no timeline, or it has no room. */
    struct cct_interval *record;
    /* A forked child inherits the open ranges, but must leave its parent's file alone. */
    const struct cct_header *file;
};

/* A range is in the file from its start, so a kill leaves it there. A mark needs no end. */
struct timeline_range timeline_range_begins(enum cct_interval_kind kind, const char *domain,
                                            const char *name);
void timeline_range_ends(struct timeline_range range);

/* For a range whose end will not be seen. */
void timeline_range_withdraw(struct timeline_range range);

#endif
