/* Address spans sorted for lookup: of symbols, of compilation units, or of a unit's functions. */
#ifndef ANALYSIS_UTIL_SPANS_H
#define ANALYSIS_UTIL_SPANS_H

#include "lib/analysis/util/table.h"

struct span {
    uint64_t start;
    uint64_t end;
    /* Among spans with one start, the greatest is found. */
    uint32_t preference;
    /* A symbol's, in its ELF table. */
    uint32_t index;
    union {
        const char *symbol;
        void *die;
        uint32_t unit;
    };
};

struct spans {
    TABLE_OF(struct span);
};

void spans_sort(struct spans *spans);

/* The span that starts last among those at or before `address`, if it holds it; else NULL. */
const struct span *spans_find(const struct spans *spans, uint64_t address);

/* The first of the spans that start where `span` does. */
const struct span *spans_first_alike(const struct spans *spans, const struct span *span);

#endif
