/* Decides whether a record only times a counted call, or is itself the operation to count. */
#include "lib/runtime/events/device_work.h"

#include "lib/runtime/events/trace_join.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/rows/kernels.h"

/* The row is the delivering thread's own, in a context that may be another thread's. */
static struct tally *own_tally(const struct tally *call, const struct device_work *work)
{
    struct thread *thread = thread_enter();
    if (!thread) {
        process_lose(CCT_LOSS_DROPPED_RECORDS, 1);
        return NULL;
    }
    cct_handle context = call ? call->context : capture_unattributed(&thread->capture);
    struct operation operation = {work->kind, call ? call->api : "", work->kernel,
                                  work->qualifiers};
    operation.qualifiers.ranges = call ? call->qualifiers.ranges : 0;
    struct tally *tally = tally_at(thread, context, &operation);
    thread_leave(thread);
    return tally;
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
    struct tally *tally;
    enum correlation_outcome outcome = correlation_claim(table, work->id, has_time, &tally);
    uint64_t count = outcome == CORRELATION_FIRST ? 1 : 1 + work->merged;
    count = work->is_continuation ? 0 : count;
    if (outcome != CORRELATION_FIRST && outcome != CORRELATION_AGAIN) {
        bool has_call = tally != NULL;
        tally = own_tally(tally, work);
        if (tally && !has_call)
            process_lose(CCT_LOSS_UNATTRIBUTED, 1);
        if (tally && count && is_uncounted(outcome, work))
            tally_add(tally, &(struct counted){.count = count, .bytes = work->bytes});
    }
    if (tally && has_time)
        tally_time(tally, ns, outcome == CORRELATION_AGAIN ? 0 : count);
    if (tracing && tally && has_time)
        trace_join_work(work, tally, outcome);
    if (tally && work->kind == CCT_KERNEL)
        kernels_note_launch(tally, &work->configuration, has_time ? &ns : NULL);
}
