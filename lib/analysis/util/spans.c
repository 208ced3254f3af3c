/* Sorts and searches spans of addresses. */
#include "lib/analysis/util/spans.h"

#include <stdlib.h>

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    int order = COMPARE(a->start, b->start);
    return order ? order : COMPARE(a->preference, b->preference);
}

void spans_sort(struct spans *spans)
{
    qsort(spans->at + 1, spans->count - 1, sizeof *spans->at, compare_spans);
}

const struct span *spans_find(const struct spans *spans, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = spans->count; low + 1 < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (spans->at[middle].start <= address)
            low = middle;
        else
            high = middle;
    }
    return low && address < spans->at[low].end ? &spans->at[low] : NULL;
}

const struct span *spans_first_alike(const struct spans *spans, const struct span *span)
{
    while (span > spans->at + 1 && span[-1].start == span->start)
        span--;
    return span;
}
