/* Joins late device records to the calls that caused them, by id. Bounded and lock-free. */
#ifndef RUNTIME_EVENTS_CORRELATION_H
#define RUNTIME_EVENTS_CORRELATION_H

#include "lib/runtime/rows/operation.h"

/* A call is forgotten only when a later one's id is a multiple of this many further on. */
#define CORRELATION_BITS 20U

struct correlation {
    struct correlation_entry {
        _Atomic uint64_t word;
        _Atomic uint64_t call_ns;
    } entries[1U << CORRELATION_BITS];
};

/* The row is NULL, and the time 0, for a call that is not known. */
struct correlated_call {
    struct row_ref *row;
    uint64_t start_ns;
};

/* What a call's records add to it. */
enum correlation_mode {
    RECORDS_TIME_THE_CALL,
    /* The call counted several operations, and each record says which sort it times. */
    RECORDS_TIME_ITS_PARTS,
    /* The call could not be counted. */
    RECORDS_ARE_OPERATIONS,
};

enum correlation_outcome {
    /* The call was counted, and this is the first of its records with a time. */
    CORRELATION_FIRST,
    CORRELATION_AGAIN,
    /* The call's mode is the second, or the third. */
    CORRELATION_PART,
    CORRELATION_EXPANDS,
    /* The call was probably counted, but a later one has taken its place. */
    CORRELATION_FORGOTTEN,
    CORRELATION_UNKNOWN,
};

/* Call at entry, since a record may arrive before the call returns. `row` may be NULL. */
void correlation_publish(struct correlation *table, uint32_t id, struct row_ref *row,
                         enum correlation_mode mode, uint64_t call_ns);

/* From any thread. An id is never retired: one call may yield any number of records. */
enum correlation_outcome correlation_claim(struct correlation *table, uint32_t id, bool has_time,
                                           struct correlated_call *call);

#endif
