/*
 * The timeline: when each call, device operation and range began and ended. Call these only if
 * `timeline_is_on`, and outside the thread's slot. Times are monotonic. What cannot be stored is
 * counted.
 */
#ifndef RUNTIME_TIMELINE_TIMELINE_H
#define RUNTIME_TIMELINE_TIMELINE_H

#include "cct/format/interval.h"
#include "lib/runtime/rows/rows.h"

/* Set once, when the runtime is loaded. */
extern bool timeline_is_on;

/* For a call whose device work may be reported before it returns. trace_call must follow. */
struct timeline_record trace_call_begins(const struct row_ref *row, uint64_t start_ns);

/* Records a call that has returned, in `begun` if that has a record. `row` may be NULL. */
struct timeline_record trace_call(struct timeline_record begun, const struct row_ref *row,
                                  uint64_t start_ns, uint64_t ns);

/* For an operation that is known only by a callback. */
void trace_instant(const struct row_ref *row);

struct timeline_work {
    /* One more than the device's index, or 0. */
    uint32_t device;
    uint32_t stream;
    uint64_t start_ns;
    uint64_t ns;
};

/* Adds device work to its call's own record: once, and from any thread. */
void timeline_complete(struct cct_interval *call, const struct timeline_work *work);

/* Gives device work a record of its own, which refers to the call with that index, or to none. */
void timeline_add_work(uint32_t call, const struct row_ref *row, const struct timeline_work *work);

/* Keeps a device and a stream in a call's record, for a source whose report will lack them. */
void timeline_expect_work(struct cct_interval *call, uint32_t device, uint32_t stream);

/* Gives them back, with the start and length of the call itself. */
struct timeline_work timeline_expected_work(const struct cct_interval *call);

struct timeline_range {
    struct cct_interval *record;
    /* A forked child inherits the open ranges, but not their file. */
    const struct cct_header *file;
};

/* A range is in the file from its start, so a kill leaves it there. A mark needs no end. */
struct timeline_range timeline_range_begins(enum cct_interval_kind kind, const char *domain,
                                            const char *name);
void timeline_range_ends(struct timeline_range range);

/* For a range that has just begun, and whose end will not be seen. */
void timeline_range_withdraw(struct timeline_range range);

#endif
