/* Gives a device time to its row, to PAPI's recorders and to the timeline. */
#include "lib/runtime/events/device_time.h"

#include "lib/runtime/rows/papi.h"

void device_time_add(const struct row_ref *row, const struct device_time *time)
{
    if (!row)
        return;
    cct_row_time(row->stored, row->kind, time->work.ns, time->operations);
    if (papi_extras && row->kind == CCT_KERNEL && !row_is_paused(row))
        papi_time_kernel(time->work.ns);
    /* A call that has no record was counted as dropped, together with this time. */
    if (time->place == TIME_IN_CALL && time->call.record)
        timeline_complete(time->call.record, &time->work);
    else if (time->place == TIME_BESIDE_CALL)
        timeline_add_work(time->call.index, row->index, &time->work);
}
