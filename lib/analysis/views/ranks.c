/* Adds up one rank at a time, so that memory follows the nodes and not the ranks. */
#include "lib/analysis/views/ranks.h"

#include "lib/analysis/process/processes.h"
#include "lib/analysis/run/wall_time.h"

#include <stdlib.h>

struct counting {
    struct ranks *ranks;
    struct run *run;
    const struct tree *tree;
    uint32_t metric;
    enum cct_combine combine;
    /* The rank that is being read: its values by node, and its threads. */
    const struct run_process *first;
    int64_t *values;
    TABLE_OF(struct { uint32_t slot; }) threads;
    uint32_t last_thread;
    struct rank_times times;
    TABLE_OF(struct rank_device) devices;
    uint32_t last_device;
};

static int compare_slots(const void *left, const void *right)
{
    return (*(const uint32_t *)left > *(const uint32_t *)right) -
           (*(const uint32_t *)left < *(const uint32_t *)right);
}

static const char *list_threads(struct counting *counting)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    __auto_type at = counting->threads.at;
    qsort(at + 1, counting->threads.count - 1, sizeof *at, compare_slots);
    for (uint32_t first = 1, last; out && first < counting->threads.count; first = last + 1) {
        for (last = first;
             last + 1 < counting->threads.count && at[last + 1].slot == at[last].slot + 1;)
            last++;
        fprintf(out, "%s%u", first > 1 ? "," : "", at[first].slot);
        if (last > first)
            fprintf(out, "-%u", at[last].slot);
    }
    const char *list = pool_text(&counting->run->strings, out && fclose(out) == 0 ? text : "");
    free(text);
    return list;
}

static void add_device(struct counting *counting, struct merge *merge, const struct cct_row *row)
{
    const struct decoded_attributes *own = &merge->attributes.at[row->attributes];
    uint32_t device = merge_device(merge, own->api, own->device);
    if (device && device != counting->last_device)
        table_add(&counting->devices.table, &(struct rank_device){device, own->device - 1});
    counting->last_device = device;
}

static void add_thread(struct counting *counting, uint32_t thread)
{
    if (thread != CCT_NO_THREAD && thread != counting->last_thread)
        table_add(&counting->threads.table, &thread);
    counting->last_thread = thread;
}

/* This is most of the view's time, so a row that adds nothing is not looked up in the run. */
static void add_rows(struct counting *counting, const struct process_view *view)
{
    const struct cct_profile *profile = view->profile;
    const uint32_t *metrics = view->merge->metrics.at;
    struct cct_row_metrics last = {0};
    for (uint32_t i = 1; i < profile->counts[CCT_ROWS]; i++) {
        const struct cct_row *row = &profile->rows[i];
        if (!merge_selects(view->merge, row))
            continue;
        add_device(counting, view->merge, row);
        struct cct_value values[CCT_MAX_ROW_METRICS];
        int count = cct_row_values(profile, row, &last, values);
        int64_t value = cct_empty_value(counting->combine);
        bool has_values = false;
        for (int j = 0; j < count; j++) {
            has_values |= metrics[values[j].metric] != 0;
            if (metrics[values[j].metric] == counting->metric)
                combine_into(&value, counting->combine, values[j].value);
        }
        uint32_t thread = process_thread(view, i);
        bool adds = value != cct_empty_value(counting->combine) || thread != counting->last_thread;
        uint32_t leaf = has_values && adds ? merge_leaf(view->merge, row) : 0;
        if (!leaf)
            continue;
        add_thread(counting, thread);
        combine_into(&counting->values[counting->tree->leaf_nodes[leaf]], counting->combine, value);
    }
}

static int compare_ordinals(const void *left, const void *right)
{
    const struct rank_device *a = left;
    const struct rank_device *b = right;
    int order = COMPARE(a->ordinal, b->ordinal);
    return order ? order : COMPARE(a->device, b->device);
}

static bool list_devices(struct counting *counting)
{
    struct rank_device *at = counting->devices.at;
    qsort(at + 1, counting->devices.count - 1, sizeof *at, compare_ordinals);
    for (uint32_t i = 1; i < counting->devices.count; i++)
        table_add(&counting->ranks->devices.table, &at[i]);
    return !counting->devices.table.failed && !counting->ranks->devices.table.failed;
}

static void add_to_spread(struct spread *spread, int64_t value, uint32_t rank)
{
    if (spread->count == 0 || value < spread->min) {
        spread->min = value;
        spread->lowest = rank;
    }
    if (spread->count == 0 || value > spread->max) {
        spread->max = value;
        spread->highest = rank;
    }
    spread->sum += (double)value;
    spread->count++;
}

static bool begin_rank(struct counting *counting)
{
    for (uint32_t node = 0; node < counting->tree->nodes.count; node++)
        counting->values[node] = cct_empty_value(counting->combine);
    table_free(&counting->threads.table);
    table_free(&counting->devices.table);
    counting->last_thread = CCT_NO_THREAD;
    counting->last_device = 0;
    counting->times = (struct rank_times){0};
    return TABLE_INIT(counting->threads, slot) && TABLE_INIT(counting->devices, device);
}

static bool end_rank(struct counting *counting)
{
    int64_t *values = counting->values;
    struct ranks *ranks = counting->ranks;
    for (uint32_t node = counting->tree->nodes.count; node-- > 0;) {
        if (node > 0)
            combine_into(&values[counting->tree->nodes.at[node].parent], counting->combine,
                         values[node]);
        if (values[node] == shown_value(values[node]))
            add_to_spread(&ranks->spreads[node], values[node], ranks->count);
    }
    struct rank rank = {counting->first,      shown_value(values[0]),      list_threads(counting),
                        ranks->devices.count, counting->devices.count - 1, counting->times};
    return list_devices(counting) && table_add(&ranks->table, &rank);
}

static bool add_process(const struct process_view *view, void *data, struct cct_error *error)
{
    struct counting *counting = data;
    const struct run_process *process = view->process;
    if (!counting->first || process->rank == CCT_NO_RANK ||
        process->rank != counting->first->rank) {
        if ((counting->first && !end_rank(counting)) || !begin_rank(counting))
            return cct_fail(error, "out of memory");
        counting->first = process;
    }
    add_rows(counting, view);
    add_ns(&counting->times.busy_ns, process->time.busy_ns);
    add_ns(&counting->times.device_wall_ns, process->time.device_wall_ns);
    add_ns(&counting->times.blocked_ns, process->blocked_ns);
    return true;
}

bool ranks_build(struct ranks *ranks, struct run *run, const struct tree *tree, uint32_t metric,
                 struct cct_error *error)
{
    *ranks = (struct ranks){.spreads = calloc(tree->nodes.count, sizeof *ranks->spreads)};
    struct counting counting = {ranks,
                                run,
                                tree,
                                metric,
                                run->metrics.at[metric].combine,
                                .values = calloc(tree->nodes.count, sizeof *counting.values)};
    cct_fail(error, "out of memory");
    bool built = ranks->spreads && counting.values && LIST_INIT(*ranks) &&
                 LIST_INIT(ranks->devices) && processes_visit(run, add_process, &counting, error) &&
                 end_rank(&counting);
    free(counting.values);
    table_free(&counting.threads.table);
    table_free(&counting.devices.table);
    return built;
}

void ranks_free(struct ranks *ranks)
{
    table_free(&ranks->table);
    table_free(&ranks->devices.table);
    free(ranks->spreads);
}
