/* These records have no correlation id, so they are attributed by address and time. */
#include "lib/source/cupti/unified_memory.h"

#include "lib/common/cuda/cupti_subscription.h"
#include "lib/runtime/memory/allocations.h"

#define COUNTER(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name

static const struct {
    CUpti_ActivityUnifiedMemoryCounterKind counter;
    enum cct_kind kind;
} counters[] = {
    {COUNTER(BYTES_TRANSFER_HTOD), CCT_MIGRATION_IN},
    {COUNTER(BYTES_TRANSFER_DTOH), CCT_MIGRATION_OUT},
    {COUNTER(BYTES_TRANSFER_DTOD), CCT_MIGRATION_PEER},
    {COUNTER(GPU_PAGE_FAULT), CCT_GPU_FAULT},
    {COUNTER(CPU_PAGE_FAULT_COUNT), CCT_CPU_FAULT},
};

enum {
    COUNTERS = sizeof counters / sizeof *counters
};

static _Atomic bool enabled;

bool unified_memory_enable(struct cct_error *error)
{
    CUpti_ActivityUnifiedMemoryCounterConfig wanted[COUNTERS];
    for (size_t i = 0; i < COUNTERS; i++)
        wanted[i] = (CUpti_ActivityUnifiedMemoryCounterConfig){
            CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, counters[i].counter, 0,
            1};
    enabled =
        enabled || (cupti_succeeded(cupti.ActivityConfigureUnifiedMemoryCounter(wanted, COUNTERS),
                                    "cuptiActivityConfigureUnifiedMemoryCounter", error) &&
                    cupti_succeeded(subscription_enable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER),
                                    "cuptiActivityEnable", error));
    return enabled;
}

void unified_memory_disable(void)
{
    if (atomic_exchange(&enabled, false))
        subscription_disable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

static struct row_ref *tally_for(const struct row_ref *owner, enum cct_kind kind)
{
    struct thread *thread = thread_enter_or_drop();
    if (!thread)
        return NULL;
    struct operation operation = {.kind = kind, .api = owner ? owner->api : ""};
    operation.attributes.ranges = owner ? owner->attributes.ranges : 0;
    if (!owner)
        process_lose(CCT_LOSS_UNATTRIBUTED, 1);
    struct row_ref *row =
        row_at(thread, owner ? owner->context : capture_unattributed(&thread->capture), &operation);
    thread_leave(thread);
    return row;
}

static void charge(const CUpti_ActivityUnifiedMemoryCounter2 *record, enum cct_kind kind,
                   uint64_t clock_lead_ns)
{
    uint64_t start_ns = record->start ? record->start - clock_lead_ns : 0;
    struct row_ref *row = tally_for(allocation_owner_then(record->address, start_ns), kind);
    if (!row)
        return;
    /* The value is a size, a number of fault groups, or for the host the faulting instruction. */
    if (kind == CCT_GPU_FAULT || kind == CCT_CPU_FAULT) {
        cct_row_count(row->stored, kind, kind == CCT_GPU_FAULT ? record->value : 1, 0, 0);
        return;
    }
    tally_count(row, record->value, 0);
    if (record->start != 0 && record->end >= record->start)
        cct_row_time(row->stored, kind, record->end - record->start, 0);
}

void unified_memory_charge(const CUpti_ActivityUnifiedMemoryCounter2 *record,
                           uint64_t clock_lead_ns)
{
    for (size_t i = 0; i < COUNTERS; i++) {
        if (counters[i].counter == record->counterKind)
            charge(record, counters[i].kind, clock_lead_ns);
    }
}
