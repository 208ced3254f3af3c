/* Decides whether a record only times a counted call, or is itself the operation to count. */
#include "lib/runtime/events/device_work.h"

#include "lib/runtime/events/trace_join.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/rows/kernels.h"

/* The row is the delivering thread's own, in a context that may be another thread's. */
static struct row_ref *own_row(const struct row_ref *call, const struct device_work *work)
{
    struct thread *thread = thread_enter();
    if (!thread) {
        process_lose(CCT_LOSS_DROPPED_RECORDS, 1);
        return NULL;
    }
    cct_handle context = call ? call->context : capture_unattributed(&thread->capture);
    struct operation operation = {work->kind, call ? call->api : "", work->kernel,
                                  work->attributes};
    operation.attributes.ranges = call ? call->attributes.ranges : 0;
    struct row_ref *row = row_at(thread, context, &operation);
    thread_leave(thread);
    return row;
}

/* A forgotten call was counted when it returned, unless it launched a graph. */
static bool is_uncounted(enum correlation_outcome outcome, const struct device_work *work)
{
    return outcome == CORRELATION_EXPANDS || outcome == CORRELATION_UNKNOWN ||
           (outcome == CORRELATION_FORGOTTEN && work->from_graph);
}

void device_work_charge(struct correlation *table, const struct device_work *work)
{
    bool has_time = device_work_has_time(work);
    uint64_t ns = work->end_ns - work->start_ns;
    struct row_ref *row;
    enum correlation_outcome outcome = correlation_claim(table, work->id, has_time, &row);
    uint64_t count = outcome == CORRELATION_FIRST ? 1 : 1 + work->merged;
    count = work->is_continuation ? 0 : count;
    if (outcome != CORRELATION_FIRST && outcome != CORRELATION_AGAIN) {
        bool has_call = row != NULL;
        row = own_row(row, work);
        if (row && !has_call)
            process_lose(CCT_LOSS_UNATTRIBUTED, 1);
        if (row && count && is_uncounted(outcome, work))
            row_add(row, &(struct counted){.count = count, .bytes = work->bytes});
    }
    if (row && has_time)
        tally_time(row, ns, outcome == CORRELATION_AGAIN ? 0 : count);
    if (timeline_is_on && row && has_time)
        trace_join_work(work, row, outcome);
    if (row && work->kind == CCT_KERNEL)
        kernels_note_launch(row, &work->configuration, has_time ? &ns : NULL);
}
