/* These records have no correlation id, so they are attributed by address and time. */
#include "lib/source/cupti/unified_memory.h"

#include "lib/common/cuda/cupti_subscription.h"
#include "lib/runtime/events/device_time.h"
#include "lib/runtime/events/device_work.h"
#include "lib/runtime/memory/allocations.h"
#include "lib/runtime/rows/rows.h"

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

static void charge(const CUpti_ActivityUnifiedMemoryCounter2 *record, enum cct_kind kind,
                   uint64_t clock_lead_ns)
{
    uint64_t start_ns = record->start ? record->start - clock_lead_ns : 0;
    struct row_ref *row = device_work_row(allocation_owner_then(record->address, start_ns),
                                          (struct operation){.kind = kind});
    if (!row)
        return;
    /* The value is a size, a number of fault groups, or for the host the faulting instruction. */
    if (kind == CCT_GPU_FAULT || kind == CCT_CPU_FAULT) {
        row_count(row, kind == CCT_GPU_FAULT ? record->value : 1, 0, 0);
        return;
    }
    row_add(row, &(struct counted){.count = 1, .bytes = record->value});
    if (record->start != 0 && record->end >= record->start)
        device_time_add(row, &(struct device_time){.work = {.start_ns = start_ns,
                                                            .ns = record->end - record->start}});
}

void unified_memory_charge(const CUpti_ActivityUnifiedMemoryCounter2 *record,
                           uint64_t clock_lead_ns)
{
    for (size_t i = 0; i < COUNTERS; i++) {
        if (counters[i].counter == record->counterKind)
            charge(record, counters[i].kind, clock_lead_ns);
    }
}
