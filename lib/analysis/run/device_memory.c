/* Keeps only a few metrics, since there is a record for each allocating path on each device. */
#include "lib/analysis/run/device_memory.h"

#include <string.h>

static const uint32_t kept[] = {
    CCT_M_ALLOCS,   CCT_M_ALLOC_BYTES,   CCT_M_LIVE_BYTES,
    CCT_M_FREES,    CCT_M_PEAK_BYTES,    CCT_M_DEVICE_PEAK_BYTES,
    CCT_M_REALLOCS, CCT_M_FAILED_ALLOCS, CCT_M_FAILED_ALLOC_MAX_BYTES,
    CCT_M_API_NS,
};

_Static_assert(sizeof kept / sizeof *kept == DEVICE_MEMORY_METRICS, "a value for each");

bool device_memory_is_in(const struct cct_profile *profile, const struct cct_layout *layout)
{
    const uint32_t *builtins = profile->builtins;
    for (int slot = 0; slot < CCT_ROW_SLOTS; slot++) {
        uint32_t id = layout->metrics[slot];
        if (id && (id == builtins[CCT_M_ALLOCS] || id == builtins[CCT_M_DEVICE_PEAK_BYTES] ||
                   id == builtins[CCT_M_REALLOCS] || id == builtins[CCT_M_FREES] ||
                   id == builtins[CCT_M_FAILED_ALLOCS]))
            return true;
    }
    return false;
}

uint32_t device_memory_place(struct run *run, uint32_t leaf, uint32_t device)
{
    return table_add(&run->device_memory.table, &(struct device_memory){leaf, device, {0}});
}

void device_memory_add(struct device_memory *memory, uint32_t metric, int64_t value)
{
    for (int i = 0; i < DEVICE_MEMORY_METRICS; i++) {
        if (kept[i] == metric)
            combine_into(&memory->values[i], cct_builtin_metrics[metric].combine, value);
    }
}

void device_memory_metrics(const struct device_memory *memory, int64_t values[CCT_METRIC_COUNT])
{
    memset(values, 0, CCT_METRIC_COUNT * sizeof *values);
    for (int i = 0; i < DEVICE_MEMORY_METRICS; i++)
        values[kept[i]] = shown_value(memory->values[i]);
}
