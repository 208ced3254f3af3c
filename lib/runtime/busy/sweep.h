/* Divides one device's recorded time into busy time and gaps. The caller serialises all of it. */
#ifndef RUNTIME_BUSY_SWEEP_H
#define RUNTIME_BUSY_SWEEP_H

#include "lib/runtime/busy/busy_rows.h"
#include "lib/runtime/busy/host_spans.h"
#include "lib/runtime/busy/pending.h"
#include "lib/runtime/busy/utilisation.h"

/* It starts zeroed, but for the device in `utilisation`. */
struct sweep {
    struct utilisation utilisation;
    /* Of the operations that have been charged, the one that ended last; at first none. */
    struct row_ref *last_row;
    uint64_t last_end_ns;
    /* The device has had no gap from then until that end. */
    uint64_t busy_since_ns;
    /* What leads from the device's times to those of the host's spans, modulo 2^64. */
    uint64_t lag_ns;
    struct unrecorded_work unrecorded;
};

/* Charges the work that starts before then. Overlap goes to what started first. */
void sweep_until(struct sweep *sweep, struct pending *pending, uint64_t settled_ns);

/* Charges one operation, for a queue that is full. */
void sweep_earliest(struct sweep *sweep, struct pending *pending);

#endif
