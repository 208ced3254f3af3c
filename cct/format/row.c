/* Device times, failed allocations, and each row's share of a gauge's peak. */
#include "cct/format/row.h"

void cct_row_time(struct cct_row *row, enum cct_kind kind, uint64_t ns, uint64_t timed)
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

/* A negative size, which a program may pass by mistake, becomes the largest that can be shown. */
void cct_row_fail_allocation(struct cct_row *row, uint64_t count, uint64_t bytes)
{
    int64_t size = bytes < CCT_EMPTY_MIN ? (int64_t)bytes : CCT_EMPTY_MIN - 1;
    if (size > row->slots[CCT_SLOT_LARGEST_FAILED])
        row->slots[CCT_SLOT_LARGEST_FAILED] = size;
    cct_add_unshared(&row->slots[CCT_SLOT_FAILED_ALLOCS], (int64_t)count);
}

static void change_gauge(struct cct_gauge *gauge, int64_t change)
{
    cct_add_unshared(&gauge->level, change);
    if (gauge->level > gauge->peak) {
        cct_add_unshared(&gauge->epoch, 1);
        gauge->peak = gauge->level;
    }
}

/*
 * A row that has not changed since the latest peak still holds its share of it, so a new peak
 * touches no row: a row saves its level on its first change afterwards. In this order of stores,
 * the shares describe one true moment wherever the process is killed.
 */
void cct_row_hold(struct cct_row *row, struct cct_gauge *gauge, int64_t change)
{
    if (row->slots[CCT_SLOT_EPOCH] != gauge->epoch) {
        row->slots[CCT_SLOT_PEAK_SHARE] = row->slots[CCT_SLOT_LEVEL];
        row->slots[CCT_SLOT_EPOCH] = gauge->epoch;
    }
    cct_add_unshared(&row->slots[CCT_SLOT_LEVEL], change);
    change_gauge(gauge, change);
}
