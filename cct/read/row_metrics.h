/* Which metrics a row adds to, with those that no row stores, and from which of its slots. */
#ifndef CCT_READ_ROW_METRICS_H
#define CCT_READ_ROW_METRICS_H

#include "cct/read/reader.h"

enum {
    /* A slot gives its own metric, and at most three derived ones. */
    CCT_MAX_TERMS = 4 * CCT_ROW_SLOTS
};

struct cct_term {
    /* As the profile numbers it. */
    uint32_t metric;
    int slot;
    /* Set for a share of a peak: the gauge whose peak it is. */
    const struct cct_gauge *gauge;
};

/* They depend only on the row's layout and traits. `gauge` is the layout's, copied or live. */
int cct_terms_of(const struct cct_profile *profile, const struct cct_row *row,
                 const struct cct_gauge *gauge, struct cct_term terms[CCT_MAX_TERMS]);

static inline int64_t cct_term_value(const struct cct_term *term, const struct cct_row *row)
{
    bool unchanged_since_peak = term->gauge && row->slots[term->slot + 1] < term->gauge->epoch;
    return row->slots[unchanged_since_peak ? term->slot - 1 : term->slot];
}

/* The gauge of a row's layout, in the profile's copy. */
static inline const struct cct_gauge *cct_copied_gauge(const struct cct_profile *profile,
                                                       const struct cct_row *row)
{
    return &profile->gauges[profile->layouts[row->layout].gauge];
}

/* The same in an open profile's file. */
static inline const struct cct_gauge *cct_live_gauge(const struct cct_profile *profile,
                                                     const struct cct_row *row)
{
    static const struct cct_gauge none;
    uint32_t gauge = profile->layouts[row->layout].gauge;
    return gauge ? cct_mapping_record(&profile->mapping, CCT_GAUGES, gauge) : &none;
}

#endif
