/* Divides a process's wall time, for each of its devices, into start-up, use and tail. */
#include "lib/analysis/merge/merge.h"

#include "lib/analysis/run/utilisation.h"
#include "lib/analysis/run/wall_time.h"

#include <sys/param.h>

static int64_t idle_on(const struct merge *merge, const struct cct_utilisation *record)
{
    const struct cct_profile *profile = merge->profile;
    uint32_t metric = profile->builtins[CCT_M_IDLE_NS];
    int64_t idle_ns = 0;
    for (uint32_t i = 1; i < profile->counts[CCT_ROWS]; i++) {
        const struct cct_row *row = &profile->rows[i];
        const struct decoded_attributes *decoded = &merge->attributes.at[row->attributes];
        if (profile->layouts[row->layout].metrics[CCT_SLOT_IDLE_NS] == metric &&
            decoded->api == record->api && decoded->device == record->ordinal + 1)
            add_ns(&idle_ns, row->slots[CCT_SLOT_IDLE_NS]);
    }
    return idle_ns;
}

static void add_record(struct merge *merge, const struct cct_utilisation *record,
                       struct process_time *time)
{
    struct run *run = merge->run;
    uint32_t device = merge_device(merge, record->api, record->ordinal + 1);
    if (!device || (uint64_t)record->last_ns <= record->first_ns)
        return;
    int64_t busy_ns = utilisation_add(run, device, merge->profile, record);
    int64_t startup_ns = unix_time_of(merge->profile, record->first_ns) - time->start_ns;
    int64_t tail_ns = time->end_ns - unix_time_of(merge->profile, (uint64_t)record->last_ns);
    /* Pauses that do not fit between the operations are taken from the start-up first. */
    if (time->recorded_ns < time->end_ns - time->start_ns) {
        int64_t outside_ns = bounded_ns(time->recorded_ns - busy_ns - idle_on(merge, record));
        tail_ns = MIN(tail_ns, outside_ns);
        startup_ns = MIN(startup_ns, outside_ns - tail_ns);
    }
    add_ns(&time->device_wall_ns, time->recorded_ns);
    add_ns(&time->busy_ns, busy_ns);
    add_ns(&time->startup_ns, startup_ns);
    add_ns(&time->startup_compile_ns,
           MIN(bounded_ns((int64_t)record->startup_compile_ns), startup_ns));
    add_ns(&time->tail_ns, tail_ns);
}

/* With --thread, the run has only the devices that those threads used. */
static bool is_selected(const struct merge *merge, const struct cct_utilisation *record)
{
    struct own_device key = {.api = record->api, .ordinal = record->ordinal};
    return !merge->run->options.threads ||
           merge->devices.at[table_find(&merge->devices.table, &key)].is_placed;
}

void merge_times(struct merge *merge, struct process_time *time)
{
    const struct cct_profile *profile = merge->profile;
    bool is_seen[CCT_OPENCL + 1][CCT_MAX_DEVICES] = {0};
    for (uint32_t i = profile->counts[CCT_UTILISATION] - 1; time->recorded_ns && i > 0; i--) {
        const struct cct_utilisation *record = &profile->utilisation[i];
        if (!is_seen[record->api][record->ordinal] && is_selected(merge, record))
            add_record(merge, record, time);
        is_seen[record->api][record->ordinal] = true;
    }
}
