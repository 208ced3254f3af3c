/* The one function through which every source reports time on a device. */
#ifndef RUNTIME_EVENTS_DEVICE_TIME_H
#define RUNTIME_EVENTS_DEVICE_TIME_H

#include "lib/runtime/rows/operation.h"
#include "lib/runtime/rows/papi.h"
#include "lib/runtime/timeline/timeline.h"

struct device_time {
    /* Its length. The device, the stream and the start matter only to the timeline. */
    struct timeline_work work;
    /* How many of the row's operations have a time by this, and had none before. */
    uint64_t operations;
    /* Where the timeline shows it: not at all, in its call's record, or in one beside that. */
    enum {
        TIME_UNPLACED,
        TIME_IN_CALL,
        TIME_BESIDE_CALL
    } place;
    struct timeline_record call;
};

/* From any thread, outside its slot. `row` is NULL for a call that could not be recorded. */
HOT void device_time_add(const struct row_ref *row, const struct device_time *time)
{
    if (!row)
        return;
    cct_row_time(row->stored, row->kind, time->work.ns, time->operations);
    row_changed(row->stored, CCT_BY_DEVICE);
    if (papi_extras && row->kind == CCT_KERNEL && !row_is_paused(row))
        papi_time_kernel(time->work.ns);
    /* A call that has no record was counted as dropped, together with this time. */
    if (time->place == TIME_IN_CALL && time->call.record)
        timeline_complete(time->call.record, &time->work);
    else if (time->place == TIME_BESIDE_CALL)
        timeline_add_work(time->call.index, row->index, &time->work);
}

#endif
