/* Fills the timeline's records. A record counts once its head is stored, and so does its ending. */
#include "lib/runtime/timeline/timeline.h"

#include "cct/base/clock.h"
#include "lib/runtime/ranges/range_list.h"
#include "lib/runtime/ranges/range_sets.h"

#define SET(field, value) atomic_store_explicit(&(field), (value), memory_order_release)

bool timeline_is_on;

static uint64_t origin_ns(void)
{
    return process_current()->writer.store.header->start_monotonic_ns;
}

static int64_t since_origin(uint64_t ns)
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

static bool is_traced(const struct row_ref *row)
{
    return row && !row_is_paused(row);
}

static struct timeline_record append(enum cct_interval_kind kind, const struct row_ref *row,
                                     uint64_t start_ns, uint32_t detail)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return (struct timeline_record){0};
    int64_t start = since_origin(start_ns);
    struct timeline_record taken =
        cct_time_fits(start) ? timeline_log_take(&thread->trace) : (struct timeline_record){0};
    thread_leave(thread);
    if (taken.record) {
        SET(taken.record->subject, row->index);
        SET(taken.record->detail, detail);
        SET(taken.record->head, cct_stamp(kind, start));
    }
    return taken;
}

struct timeline_record trace_call_begins(const struct row_ref *row, uint64_t start_ns)
{
    return is_traced(row) ? append(CCT_INTERVAL_CALL, row, start_ns, 0)
                          : (struct timeline_record){0};
}

struct timeline_record trace_call(struct timeline_record begun, const struct row_ref *row,
                                  uint64_t start_ns, uint64_t ns)
{
    if (!is_traced(row))
        return (struct timeline_record){0};
    if (begun.record) {
        /* The call may have failed, or been captured. */
        SET(begun.record->subject, row->index);
        SET(begun.record->detail, cct_pack_call_ns(ns));
        return begun;
    }
    struct timeline_record call = append(CCT_INTERVAL_CALL, row, start_ns, cct_pack_call_ns(ns));
    if (!call.record)
        count_dropped();
    return call;
}

void trace_instant(const struct row_ref *row)
{
    trace_call((struct timeline_record){0}, row, cct_now_ns(), 0);
}

static void set_work(struct cct_interval *record, const struct timeline_work *work, int64_t start,
                     uint64_t ns_plus_one)
{
    SET(record->place, cct_stamp(at_most(work->device, CCT_LAST_DEVICE), start));
    SET(record->ending, cct_ending(at_most(work->stream, CCT_LAST_STREAM), ns_plus_one));
}

void timeline_complete(struct cct_interval *call, const struct timeline_work *work)
{
    if (!process_current())
        return;
    int64_t start = since_origin(work->start_ns);
    if (cct_time_fits(start) && work->ns < CCT_DEVICE_NS_MASK)
        set_work(call, work, start, work->ns + 1);
    else
        count_dropped();
}

void timeline_add_work(uint32_t call, const struct row_ref *row, const struct timeline_work *work)
{
    if (!is_traced(row))
        return;
    struct timeline_record own = append(CCT_INTERVAL_WORK, row, work->start_ns, call);
    if (own.record)
        timeline_complete(own.record, work);
    else
        count_dropped();
}

void timeline_expect_work(struct cct_interval *call, uint32_t device, uint32_t stream)
{
    set_work(call, &(struct timeline_work){.device = device, .stream = stream}, 0, 0);
}

struct timeline_work timeline_expected_work(const struct cct_interval *call)
{
    return (struct timeline_work){cct_stamp_tag(call->place), cct_ending_stream(call->ending),
                                  origin_ns() + (uint64_t)cct_stamp_time(call->head),
                                  cct_call_ns(call->detail)};
}

static void fill_range(struct cct_interval *record, struct thread *thread, const char *domain,
                       const char *name)
{
    char cut[RANGE_NAME_SIZE];
    range_name_copy(cut, name);
    uint64_t names = range_names_for_timeline(thread, domain, cut);
    SET(record->subject, (cct_string)names);
    SET(record->detail, thread->capture.slot);
    SET(record->place, names >> 32U);
}

struct timeline_range timeline_range_begins(enum cct_interval_kind kind, const char *domain,
                                            const char *name)
{
    if (recording_paused)
        return (struct timeline_range){0};
    struct timeline_range range = {0};
    struct thread *thread = thread_enter();
    if (thread) {
        int64_t start = since_origin(cct_now_ns());
        range.record = cct_time_fits(start) ? timeline_log_take(&thread->trace).record : NULL;
        range.file = thread->capture.tree.writer->store.header;
        if (range.record) {
            fill_range(range.record, thread, domain, name);
            SET(range.record->head, cct_stamp(kind, start));
        }
        thread_leave(thread);
    }
    if (!range.record)
        count_dropped();
    return range;
}

void timeline_range_ends(struct timeline_range range)
{
    const struct process *process = process_current();
    if (range.record && process && process->writer.store.header == range.file)
        SET(range.record->ending,
            (uint64_t)(since_origin(cct_now_ns()) - cct_stamp_time(range.record->head)) + 1);
}

void timeline_range_withdraw(struct timeline_range range)
{
    if (range.record)
        SET(range.record->head, 0);
}
