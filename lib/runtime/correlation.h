/* Joins late device records to the calls that caused them, by id. Bounded and lock-free. */
#ifndef RUNTIME_CORRELATION_H
#define RUNTIME_CORRELATION_H

#include "lib/runtime/tally.h"

/* A call is forgotten only when a later one's id is a multiple of this many further on. */
#define CORRELATION_BITS 20U

struct correlation {
    _Atomic uint64_t entries[1U << CORRELATION_BITS];
};

enum correlation_outcome {
    /* The call was counted, and this is the first of its records with a time. */
    CORRELATION_FIRST,
    CORRELATION_AGAIN,
    /* The call could not be counted, and its records are the operations. */
    CORRELATION_EXPANDS,
    /* The call was probably counted, but a later one has taken its place. */
    CORRELATION_FORGOTTEN,
    CORRELATION_UNKNOWN,
};

/* Call at entry, since a record may arrive before the call returns. `tally` may be NULL. */
void correlation_publish(struct correlation *table, uint32_t id, struct tally *tally, bool expands);

/* From any thread. An id is never retired: one call may yield any number of records. */
enum correlation_outcome correlation_claim(struct correlation *table, uint32_t id, bool has_time,
                                           struct tally **tally);

#endif
