/*
 * The timeline of `--trace`: when each call and device operation began and ended. Call these only
 * if `timeline_is_on`, and outside the thread's slot. Times are monotonic. `row` is a row's index,
 * and with 0 nothing is recorded. What cannot be stored is counted.
 */
#ifndef RUNTIME_TIMELINE_TIMELINE_H
#define RUNTIME_TIMELINE_TIMELINE_H

#include "cct/format/interval.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/timeline/timeline_log.h"

/* Readers may see a record at any moment, so its head is stored last. */
#define TIMELINE_SET(field, value) atomic_store_explicit(&(field), (value), memory_order_release)

/* For a call whose device work may be reported before it returns. timeline_call must follow. */
struct timeline_record timeline_call_begins(uint32_t row, uint64_t start_ns);

/* Records a call that has returned, in `begun` if that has a record. */
struct timeline_record timeline_call(struct timeline_record begun, uint32_t row, uint64_t start_ns,
                                     uint64_t ns);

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
void timeline_add_work(uint32_t call, uint32_t row, const struct timeline_work *work);

/* A time as the records have it. */
int64_t timeline_since_start(uint64_t ns);

#endif
