/* Adds up the leaves of each device. */
#include "lib/analysis/devices.h"

int64_t *devices_values(const struct run *run, uint32_t metric)
{
    int64_t *values = run_empty_values(run, metric, run->devices.count);
    for (uint32_t i = 1; values && i < run->samples.count; i++) {
        const struct run_sample *sample = &run->samples.at[i];
        if (sample->metric != metric)
            continue;
        struct run_device key = {.device = run->leaves.at[sample->leaf].device};
        combine_into(&values[table_find(&run->devices.table, &key)],
                     run->metrics.at[metric].combine, sample->value);
    }
    return values;
}

uint32_t devices_next(const struct run *run, uint32_t entry)
{
    const struct run_device *devices = run->devices.at;
    uint32_t next = 0;
    for (uint32_t i = 1; i < run->devices.count; i++) {
        if (devices[i].device > devices[entry].device &&
            (!next || devices[i].device < devices[next].device))
            next = i;
    }
    return next;
}
