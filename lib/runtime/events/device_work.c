/* Decides whether a record only times a counted call, or is itself the operation to count. */
#include "lib/runtime/events/device_work.h"

#include "lib/runtime/events/device_time.h"
#include "lib/runtime/rows/kernels.h"
#include "lib/runtime/rows/rows.h"

static struct awaited_record *entry_of(struct awaited_calls *calls, uint32_t id)
{
    return &calls->in_timeline[id % (1U << CORRELATION_BITS)];
}

void device_work_await_in_timeline(struct awaited_calls *calls, uint32_t id, struct call *call)
{
    struct awaited_record *entry = entry_of(calls, id);
    call->in_timeline = timeline_call_begins(call->row ? call->row->index : 0, call->start_ns);
    atomic_store_explicit(&entry->key, 0, memory_order_relaxed);
    atomic_store_explicit(&entry->record, call->in_timeline.record, memory_order_release);
    atomic_store_explicit(&entry->key, cct_halves(id, call->in_timeline.index),
                          memory_order_release);
}

static struct timeline_record find_in_timeline(struct awaited_calls *calls, uint32_t id)
{
    const struct awaited_record *entry = entry_of(calls, id);
    uint64_t key = entry->key;
    struct timeline_record call = {entry->record, (uint32_t)key};
    return call.index && key >> 32U == id && entry->key == key ? call : (struct timeline_record){0};
}

struct row_ref *device_work_row(const struct row_ref *cause, struct operation operation)
{
    struct thread *thread = thread_enter();
    if (!thread) {
        process_lose(CCT_LOSS_DROPPED_RECORDS, 1);
        return NULL;
    }
    cct_handle context = cause ? cause->context : capture_unattributed(&thread->capture);
    operation.api = cause ? cause->api : "";
    operation.attributes.ranges = cause ? cause->attributes.ranges : 0;
    struct row_ref *row = row_at(thread, context, &operation);
    thread_leave(thread);
    if (row && !cause)
        process_lose(CCT_LOSS_UNATTRIBUTED, 1);
    return row;
}

/* A forgotten call was counted when it returned, unless it launched a graph. */
static bool is_uncounted(enum correlation_outcome outcome, const struct device_work *work)
{
    return outcome == CORRELATION_EXPANDS || outcome == CORRELATION_UNKNOWN ||
           (outcome == CORRELATION_FORGOTTEN && work->from_graph);
}

bool device_work_charge(struct awaited_calls *calls, const struct device_work *work,
                        struct busy_work *busy)
{
    bool has_time = device_work_has_time(work);
    struct correlated_call call;
    enum correlation_outcome outcome = correlation_claim(&calls->rows, work->id, has_time, &call);
    struct row_ref *row = call.row;
    uint64_t count = outcome == CORRELATION_FIRST ? 1 : 1 + work->merged;
    count = work->is_continuation ? 0 : count;

    if (outcome != CORRELATION_FIRST && outcome != CORRELATION_AGAIN) {
        row = device_work_row(
            row, (struct operation){work->kind, NULL, work->kernel, work->attributes, NULL});
        if (row && count && is_uncounted(outcome, work))
            row_add(row, &(struct counted){.count = count, .bytes = work->bytes});
    }
    if (!row)
        return false;
    struct device_time time = {{work->attributes.device, work->stream,
                                work->start_ns - work->clock_lead_ns,
                                work->end_ns - work->start_ns},
                               .operations = outcome == CORRELATION_AGAIN ? 0 : count};
    if (timeline_is_on) {
        time.place = outcome == CORRELATION_FIRST ? TIME_IN_CALL : TIME_BESIDE_CALL;
        time.call = find_in_timeline(calls, work->id);
    }
    if (has_time)
        device_time_add(row, &time);
    if (work->kind == CCT_KERNEL)
        kernels_note_launch(row, &work->configuration, has_time ? &time.work : NULL);
    *busy = (struct busy_work){row,
                               call.start_ns,
                               time.work.start_ns,
                               time.work.start_ns + time.work.ns,
                               work->id,
                               work->attributes.device - 1};
    return has_time;
}
