/* A level, its peak and each row's share of that, which many threads change without a lock. */
#ifndef CCT_WRITE_GAUGE_H
#define CCT_WRITE_GAUGE_H

#include "cct/base/pair.h"
#include "cct/format/metrics.h"

/* It begins zeroed, beside a record that is. */
struct cct_live_gauge {
    /* Each change of the level replaces this, which puts them all in one order. */
    struct cct_shared_pair state;
    struct cct_gauge *stored;
};

/* Told of each state of a row that a reader may see, unless it is NULL. */
typedef void cct_row_observer(const struct cct_row *row);

/* Changes a level, and what an allocation row holds of it. The caller serialises this by row. */
void cct_row_hold(struct cct_row *row, struct cct_live_gauge *gauge, int64_t change,
                  cct_row_observer *observe);

/*
 * Moves bytes that have just been allocated. If the level is at its peak, their share moves too.
 * This alone can hold another thread up, if that is about to make a new peak.
 */
void cct_row_move(struct cct_row *from, struct cct_row *to, struct cct_live_gauge *gauge,
                  int64_t bytes, cct_row_observer *observe);

#endif
