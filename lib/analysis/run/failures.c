/* Reads the properties `source_failure` and `source_gap`. */
#include "lib/analysis/run/failures.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void add_gap(struct run *run, struct run_gap gap)
{
    uint32_t index = table_add(&run->gaps.table, &gap);
    if (index && gap.since_ms < run->gaps.at[index].since_ms)
        run->gaps.at[index].since_ms = gap.since_ms;
}

void failures_merge(struct run *run, const struct cct_profile *profile)
{
    for (uint32_t i = 1; i < profile->counts[CCT_PROPERTIES]; i++) {
        const char *key = profile->strings + profile->properties[i].key;
        const char *value = profile->strings + profile->properties[i].value;
        if (strcmp(key, "source_failure") == 0) {
            run_warn(run, pool_format(&run->strings, "not all was recorded: %s", value));
        } else if (strcmp(key, "source_gap") == 0) {
            char *cause;
            uint64_t since_ms = strtoull(value, &cause, 10);
            cause += strspn(cause, " ");
            add_gap(run, (struct run_gap){pool_text(&run->strings, cause), since_ms});
        }
    }
}

void failures_warn_of_gaps(struct run *run)
{
    for (uint32_t i = 1; i < run->gaps.count; i++) {
        const struct run_gap *gap = &run->gaps.at[i];
        run_warn(run, pool_format(&run->strings,
                                  "not all was recorded: from %" PRIu64 ".%03" PRIu64 " s on, %s",
                                  gap->since_ms / 1000, gap->since_ms % 1000, gap->cause));
    }
}
