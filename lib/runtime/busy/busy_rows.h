/* The rows that hold an operation's busy time, and its gaps by what came before them. */
#ifndef RUNTIME_BUSY_BUSY_ROWS_H
#define RUNTIME_BUSY_BUSY_ROWS_H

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

/* Tells those who follow the profile of new rows. Call it with no lock held. */
void busy_rows_announce(void);

#endif
