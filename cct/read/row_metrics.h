/* Which metrics a row adds to, with those that no row stores, and its values of them. */
#ifndef CCT_READ_ROW_METRICS_H
#define CCT_READ_ROW_METRICS_H

#include "cct/read/profile.h"

enum {
    /* A slot gives its own metric, and at most three derived ones. */
    CCT_MAX_ROW_METRICS = 4 * CCT_ROW_SLOTS
};

struct cct_row_metric {
    /* As the profile numbers it. */
    uint32_t metric;
    uint8_t slot;
    /* An enum cct_combine. */
    uint8_t combine;
};

/* They are the same for all the rows of one layout and traits. */
struct cct_row_metrics {
    uint32_t layout;
    uint32_t traits;
    const struct cct_gauge *gauge;
    int count;
    struct cct_row_metric at[CCT_MAX_ROW_METRICS];
};

/* With `is_live`, they are for rows in the open profile's mapping, and not for the copies. */
void cct_row_metrics(struct cct_row_metrics *metrics, const struct cct_profile *profile,
                     const struct cct_row *row, bool is_live);

/* Combines a row's value of one metric into `total`, if it has one. */
void cct_row_combine(const struct cct_row_metrics *metrics, const struct cct_row *row,
                     uint32_t metric, enum cct_combine combine, int64_t *total);

struct cct_value {
    uint32_t metric;
    int64_t value;
};

/*
 * Gives a copied row's values that are not empty, and returns their number. `last` starts zeroed,
 * and spares the work for a row that is like the one before it in the same profile.
 */
int cct_row_values(const struct cct_profile *profile, const struct cct_row *row,
                   struct cct_row_metrics *last, struct cct_value values[CCT_MAX_ROW_METRICS]);

/* Whether some rows await device times, and whether some are from a source that has none. */
struct cct_timing {
    bool has_timed;
    bool has_timeless;
};

static inline bool cct_row_is_timeless(const struct cct_profile *profile, const struct cct_row *row)
{
    return profile->traits[row->attributes] & CCT_TIMELESS;
}

void cct_timing_add(struct cct_timing *timing, const struct cct_profile *profile,
                    const struct cct_row *row);

/* Whether those rows cannot have the built-in metric `id`. It is then absent, and not 0. */
static inline bool cct_timing_lacks(struct cct_timing timing, uint32_t id)
{
    return timing.has_timeless && !timing.has_timed && cct_metric_needs_device_times(id);
}

#endif
