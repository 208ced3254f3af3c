/* A second table beside the correlation's, so that a run without a trace touches none of it. */
#include "lib/runtime/events/trace_join.h"

static struct entry {
    struct cct_interval *_Atomic record;
    /* The id over the record's index. It is 0 while `record` changes. */
    _Atomic uint64_t key;
} entries[1U << CORRELATION_BITS];

static struct entry *entry_of(uint32_t id)
{
    return &entries[id & ((1U << CORRELATION_BITS) - 1)];
}

void trace_join_publish(uint32_t id, struct timeline_record call)
{
    struct entry *entry = entry_of(id);
    atomic_store_explicit(&entry->key, 0, memory_order_relaxed);
    atomic_store_explicit(&entry->record, call.record, memory_order_release);
    atomic_store_explicit(&entry->key, cct_halves(id, call.index), memory_order_release);
}

static struct timeline_record find_call(uint32_t id)
{
    const struct entry *entry = entry_of(id);
    uint64_t key = entry->key;
    struct timeline_record call = {entry->record, (uint32_t)key};
    return call.index && key >> 32U == id && entry->key == key ? call : (struct timeline_record){0};
}

void trace_join_work(const struct device_work *work, const struct row_ref *row,
                     enum correlation_outcome outcome)
{
    struct timeline_work times = {work->attributes.device, work->stream,
                                  work->start_ns - work->clock_lead_ns,
                                  work->end_ns - work->start_ns};
    struct timeline_record call = find_call(work->id);
    /* A first record whose call is not in the timeline was counted as dropped with it. */
    if (outcome != CORRELATION_FIRST)
        timeline_add_work(call.index, row, &times);
    else if (call.record)
        timeline_complete(call.record, &times);
}
