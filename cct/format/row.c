/* Counts allocations that failed. */
#include "cct/format/row.h"

/* A negative size, which a program may pass by mistake, becomes the largest that can be shown. */
void cct_row_fail_allocation(struct cct_row *row, uint64_t count, uint64_t bytes)
{
    int64_t size = bytes < CCT_EMPTY_MIN ? (int64_t)bytes : CCT_EMPTY_MIN - 1;
    if (size > row->slots[CCT_SLOT_LARGEST_FAILED])
        row->slots[CCT_SLOT_LARGEST_FAILED] = size;
    cct_add_unshared(&row->slots[CCT_SLOT_FAILED_ALLOCS], (int64_t)count);
}
