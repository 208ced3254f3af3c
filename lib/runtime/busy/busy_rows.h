/* The rows that hold an operation's busy time, and its gaps by what came before them. */
#ifndef RUNTIME_BUSY_BUSY_ROWS_H
#define RUNTIME_BUSY_BUSY_ROWS_H

#include "cct/format/device.h"
#include "lib/runtime/rows/operation.h"

struct cct_row *busy_row_find(struct row_ref *row, uint64_t preceding);

/*
 * Without a `preceding` operation, any of the row's will do. NULL, with the loss counted, if there
 * is no room. The caller serialises this.
 */
static inline struct cct_row *busy_row(struct row_ref *row, const struct row_ref *preceding)
{
    uint64_t site = row_site(preceding);
    return row->busy_row && (!preceding || row->busy_preceding == site) ? row->busy_row
                                                                        : busy_row_find(row, site);
}

/* What stands for a device's work from paused calls, which has no rows. */
struct unrecorded_work {
    struct row_ref ref;
    struct cct_row stored;
};

/* NULL, with the loss counted, if there is no room. `work` starts zeroed. */
struct row_ref *busy_row_of_unrecorded(struct unrecorded_work *work, enum cct_device_api api,
                                       uint32_t ordinal);

/* Tells those who follow the profile of new rows. Call it with no lock held. */
void busy_rows_announce(void);

#endif
