/* Fills the timeline's records. A record counts once its head is stored, and so does its ending. */
#include "lib/runtime/timeline/timeline.h"

static uint64_t origin_ns(void)
{
    return process_writer()->store.header->start_monotonic_ns;
}

int64_t timeline_since_start(uint64_t ns)
{
    return (int64_t)(ns - origin_ns());
}

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

static void count_dropped(void)
{
    process_lose(CCT_LOSS_TIMELINE_DROPPED, 1);
}

static struct timeline_record append(enum cct_interval_kind kind, uint32_t row, uint64_t start_ns,
                                     uint32_t detail)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return (struct timeline_record){0};
    int64_t start = timeline_since_start(start_ns);
    struct timeline_record taken =
        cct_time_fits(start) ? timeline_log_take(thread) : (struct timeline_record){0};
    thread_leave(thread);
    if (taken.record) {
        TIMELINE_SET(taken.record->subject, row);
        TIMELINE_SET(taken.record->detail, detail);
        TIMELINE_SET(taken.record->head, cct_stamp(kind, start));
    }
    return taken;
}

struct timeline_record timeline_call_begins(uint32_t row, uint64_t start_ns)
{
    return row ? append(CCT_INTERVAL_CALL, row, start_ns, 0) : (struct timeline_record){0};
}

struct timeline_record timeline_call(struct timeline_record begun, uint32_t row, uint64_t start_ns,
                                     uint64_t ns)
{
    if (!row)
        return (struct timeline_record){0};
    if (begun.record) {
        /* The call may have failed, or been captured. */
        TIMELINE_SET(begun.record->subject, row);
        TIMELINE_SET(begun.record->detail, cct_pack_call_ns(ns));
        return begun;
    }
    struct timeline_record call = append(CCT_INTERVAL_CALL, row, start_ns, cct_pack_call_ns(ns));
    if (!call.record)
        count_dropped();
    return call;
}

static void set_work(struct cct_interval *record, const struct timeline_work *work, int64_t start,
                     uint64_t ns_plus_one)
{
    TIMELINE_SET(record->place, cct_stamp(at_most(work->device, CCT_LAST_DEVICE), start));
    TIMELINE_SET(record->ending, cct_ending(at_most(work->stream, CCT_LAST_STREAM), ns_plus_one));
}

void timeline_complete(struct cct_interval *call, const struct timeline_work *work)
{
    if (!process_writer())
        return;
    int64_t start = timeline_since_start(work->start_ns);
    if (cct_time_fits(start) && work->ns < CCT_DEVICE_NS_MASK)
        set_work(call, work, start, work->ns + 1);
    else
        count_dropped();
}

void timeline_add_work(uint32_t call, uint32_t row, const struct timeline_work *work)
{
    if (!row)
        return;
    struct timeline_record own = append(CCT_INTERVAL_WORK, row, work->start_ns, call);
    if (own.record)
        timeline_complete(own.record, work);
    else
        count_dropped();
}
