/* Failed allocations, and each row's share of a gauge's peak. */
#include "cct/format/row.h"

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
