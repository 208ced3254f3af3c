/* The one place that says how derived metrics follow from flags and traits. */
#include "cct/read/row_metrics.h"

#include <stddef.h>

int cct_terms_of(const struct cct_profile *profile, const struct cct_row *row,
                 const struct cct_gauge *gauge, struct cct_term terms[CCT_MAX_TERMS])
{
    const uint32_t *builtins = profile->builtins;
    bool pageable = profile->traits[row->attributes] & CCT_PAGEABLE;
    bool chained = profile->traits[row->attributes] & CCT_CHAINED;
    int count = 0;
    for (int slot = 0; slot < CCT_ROW_SLOTS; slot++) {
        uint32_t id = profile->layouts[row->layout].metrics[slot];
        const struct cct_metric *metric = &profile->metrics[id];
        const uint32_t fed[] = {
            id,
            metric->flags & CCT_COUNTS_OPERATIONS ? builtins[CCT_M_OPERATIONS] : 0,
            metric->flags & CCT_IS_DEVICE_TIME ? builtins[CCT_M_DEVICE_NS] : 0,
            pageable && id == builtins[CCT_M_COPIES] ? builtins[CCT_M_PAGEABLE_COPIES] : 0,
            pageable && id == builtins[CCT_M_COPY_BYTES] ? builtins[CCT_M_PAGEABLE_BYTES] : 0,
            chained && id == builtins[CCT_M_LAUNCHES] ? builtins[CCT_M_CHAINED_LAUNCHES] : 0,
        };
        for (size_t i = 0; id && i < sizeof fed / sizeof *fed; i++) {
            if (fed[i])
                terms[count++] = (struct cct_term){
                    fed[i], slot, metric->combine == CCT_PEAK_SHARE ? gauge : NULL};
        }
    }
    return count;
}
