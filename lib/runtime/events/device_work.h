/* Charges a device's record of finished work to the call that caused it. */
#ifndef RUNTIME_EVENTS_DEVICE_WORK_H
#define RUNTIME_EVENTS_DEVICE_WORK_H

#include "lib/runtime/busy/work.h"
#include "lib/runtime/events/call.h"
#include "lib/runtime/events/correlation.h"
#include "lib/runtime/events/device_time.h"
#include "lib/runtime/rows/kernels.h"
#include "lib/runtime/timeline/timeline.h"

struct device_work {
    uint32_t id;
    enum cct_kind kind;
    const char *kernel;
    /* A kernel's; its name is filled in here. */
    struct cct_configuration_key configuration;
    /* Without the ranges, which are the call's. */
    struct row_attributes attributes;
    bool from_graph;
    /* Another record counts the operation, and this one adds only its time. */
    bool is_continuation;
    uint64_t bytes;
    /* How many operations beyond the first were merged into this record. */
    uint64_t merged;
    uint64_t start_ns;
    uint64_t end_ns;
    /* How far those two are ahead of the monotonic clock. */
    uint64_t clock_lead_ns;
    uint32_t stream;
};

/* A start of 0, or an end before the start, means that the device gave no time. */
static inline bool device_work_has_time(const struct device_work *work)
{
    return work->start_ns != 0 && work->end_ns >= work->start_ns;
}

/* A source's calls that await their records. Only the pages that are used are touched. */
struct awaited_calls {
    struct correlation rows;
    /* Apart from those, so that a run without a timeline touches none of it. */
    struct awaited_record {
        struct cct_interval *_Atomic record;
        /* The id over the record's index. It is 0 while `record` changes. */
        _Atomic uint64_t key;
    } in_timeline[1U << CORRELATION_BITS];
};

void device_work_await_in_timeline(struct awaited_calls *calls, uint32_t id, struct call *call);

/* Call once the call has begun and has its start, since a record may come before it returns. */
static inline void device_work_await(struct awaited_calls *calls, uint32_t id, struct call *call,
                                     enum correlation_mode mode)
{
    if (timeline_is_on)
        device_work_await_in_timeline(calls, id, call);
    correlation_publish(&calls->rows, id, call->row, mode, call->start_ns);
}

/* From any thread. Never looks at the stack. True if it has filled `busy`, for busy_add. */
bool device_work_charge(struct awaited_calls *calls, const struct device_work *work,
                        struct busy_work *busy);

/*
 * The same with less to decide, for a kernel that is no graph's. It takes the id, the times and the
 * device in `busy`. False, with nothing done, unless the record gives a counted launch its time.
 */
HOT bool device_work_time_launch(struct awaited_calls *calls, struct busy_work *busy,
                                 const struct cct_configuration_key *configuration)
{
    struct correlated_call call;
    if (unlikely(timeline_is_on ||
                 correlation_claim(&calls->rows, busy->id, true, &call) != CORRELATION_FIRST))
        return false;
    uint64_t ns = busy->end_ns - busy->start_ns;
    busy->row = call.row;
    busy->call_ns = call.start_ns;
    if (unlikely(!call.row))
        return false;
    device_time_add(call.row, &(struct device_time){{.ns = ns}, .operations = 1});
    kernels_note_launch(call.row, configuration,
                        &(struct timeline_work){.start_ns = busy->start_ns, .ns = ns});
    return true;
}

/*
 * The delivering thread's row for work that `cause` led to, in the context, call and ranges of
 * that. Without a cause it is under <unattributed>. NULL, with the loss counted, if there is none.
 */
struct row_ref *device_work_row(const struct row_ref *cause, struct operation operation);

#endif
