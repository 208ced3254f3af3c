/* An empty minimum or maximum sorts as the 0 that it is shown as. */
#include "lib/analysis/util/order.h"

#include "cct/base/compare.h"
#include "cct/format/metrics.h"

#include <stdlib.h>

static int compare_indexes(const void *left, const void *right, void *data)
{
    const int64_t *const *keys = data;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = 0;
    for (int key = 0; !order && key < 2 && keys[key]; key++)
        order = COMPARE(shown_value(keys[key][b]), shown_value(keys[key][a]));
    return order ? order : COMPARE(a, b);
}

void sort_by_values(uint32_t *indexes, uint32_t count, const int64_t *values, const int64_t *ties)
{
    qsort_r(indexes, count, sizeof *indexes, compare_indexes, (const int64_t *[]){values, ties});
}

uint32_t *order_by_values(uint32_t count, const int64_t *values, const int64_t *ties)
{
    uint32_t *order = calloc(count, sizeof *order);
    for (uint32_t i = 1; order && i < count; i++)
        order[i - 1] = i;
    if (order && values)
        sort_by_values(order, count - 1, values, ties);
    return order;
}
