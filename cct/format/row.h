/* Updates to the values of a built-in row. */
#ifndef CCT_FORMAT_ROW_H
#define CCT_FORMAT_ROW_H

#include "cct/format/metrics.h"

/* For a value with one writer at a time: readers see it whole, and no bus lock is paid for. */
static inline void cct_add_unshared(_Atomic int64_t *value, int64_t amount)
{
    int64_t before = atomic_load_explicit(value, memory_order_relaxed);
    atomic_store_explicit(value, before + amount, memory_order_release);
}

void cct_row_fail_allocation(struct cct_row *row, uint64_t count, uint64_t bytes);

/* Counts calls that returned. Only the thread that owns the row may do this. */
static inline void cct_row_count(struct cct_row *row, enum cct_kind kind, uint64_t count,
                                 uint64_t bytes, uint64_t api_ns)
{
    cct_add_unshared(&row->slots[CCT_SLOT_API_NS], (int64_t)api_ns);
    if (kind == CCT_SYNC) {
        cct_add_unshared(&row->slots[CCT_SLOT_WAIT_NS], (int64_t)api_ns);
    } else if (kind == CCT_FAILED_ALLOC) {
        cct_row_fail_allocation(row, count, bytes);
    } else if (kind != CCT_KERNEL) {
        cct_add_unshared(&row->slots[CCT_SLOT_BYTES], (int64_t)bytes);
        if (cct_kind_is_copy(kind))
            cct_add_unshared(&row->slots[CCT_SLOT_DIRECTION_BYTES], (int64_t)bytes);
    }
    cct_add_unshared(&row->slots[CCT_SLOT_COUNT], (int64_t)count);
}

static inline bool cct_kind_is_timed(enum cct_kind kind)
{
    return cct_kinds[kind].layout.metrics[CCT_SLOT_TIMED] == CCT_M_TIMED_OPERATIONS;
}

/* Adds device time to a timed kind, from any thread. `timed` operations had none before. */
static inline void cct_row_time(struct cct_row *row, enum cct_kind kind, uint64_t ns,
                                uint64_t timed)
{
    int64_t time = (int64_t)ns;
    if (kind == CCT_KERNEL) {
        _Atomic int64_t *min = &row->slots[CCT_SLOT_MIN_NS];
        _Atomic int64_t *max = &row->slots[CCT_SLOT_MAX_NS];
        for (int64_t seen = *min; time < seen && !atomic_compare_exchange_weak(min, &seen, time);)
            continue;
        for (int64_t seen = *max; time > seen && !atomic_compare_exchange_weak(max, &seen, time);)
            continue;
    }
    atomic_fetch_add_explicit(&row->slots[CCT_SLOT_DEVICE_NS], time, memory_order_relaxed);
    atomic_fetch_add_explicit(&row->slots[CCT_SLOT_TIMED], (int64_t)timed, memory_order_release);
}

#endif
