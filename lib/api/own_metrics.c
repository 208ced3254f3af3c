/* The program's own metrics. Definitions outlive a fork; each process's file gets them anew. */
#include "lib/api/own_metrics.h"

#include <gpucct/gpucct.h>

#include "lib/api/arguments.h"
#include "lib/common/elf/export.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/ranges/range_sets.h"
#include "lib/runtime/ranges/ranges.h"
#include "lib/runtime/rows/rows.h"
#include "lib/runtime/thread/overflow.h"

#include <stdlib.h>
#include <string.h>

/* Built-in metrics that are added after the first release must start with this. */
#define RESERVED_PREFIX "gpu_"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    /* Leaves room in an event's name for a context, or most of a function's name. */
    MAX_NAME_LENGTH = 48,
    MAX_OWN_METRICS = 256,
    MAX_DESCRIPTION_LENGTH = 1023,
};

_Static_assert((int)GPUCCT_NANOSECONDS == (int)CCT_UNIT_NANOSECONDS &&
                   (int)GPUCCT_MAX == (int)CCT_MAX,
               "units and combinations are stored as programs give them");

/* An entry is complete before the count covers it. Changes take the lock of `declarations`. */
static struct cct_metric_info definitions[MAX_OWN_METRICS];
static _Atomic int definition_count;

/* Where the metrics are in this process's file. */
struct declarations {
    struct cct_lock lock;
    uint32_t indexes[MAX_OWN_METRICS];
};

PROCESS_LOCAL(struct declarations, declarations)
SLOT_LOCAL(struct cct_map, rows_of)

static bool is_valid(const gpucct_metric_t *metric)
{
    const char *name = metric->name;
    return name && strspn(name, LETTERS) > 0 && !name[strspn(name, LETTERS "0123456789_")] &&
           strlen(name) <= MAX_NAME_LENGTH && metric->unit <= GPUCCT_NANOSECONDS &&
           metric->combine <= GPUCCT_MAX &&
           (!metric->description || strlen(metric->description) <= MAX_DESCRIPTION_LENGTH);
}

static int define(const gpucct_metric_t *metric)
{
    if (strncmp(metric->name, RESERVED_PREFIX, strlen(RESERVED_PREFIX)) == 0)
        return -EEXIST;
    for (int id = 1; id < CCT_METRIC_COUNT; id++) {
        if (strcmp(cct_builtin_metrics[id].name, metric->name) == 0)
            return -EEXIST;
    }
    for (int id = 0; id < definition_count; id++) {
        const struct cct_metric_info *known = &definitions[id];
        if (strcmp(known->name, metric->name) == 0)
            return known->unit == metric->unit && known->combine == metric->combine ? id : -EEXIST;
    }
    if (definition_count == MAX_OWN_METRICS)
        return -ENOSPC;
    char *name = strdup(metric->name);
    char *description = strdup(metric->description ? metric->description : "the program's own");
    if (!name || !description) {
        free(name);
        free(description);
        return -ENOMEM;
    }
    definitions[definition_count] =
        (struct cct_metric_info){name, description, metric->unit, metric->combine, .flags = 0};
    return definition_count++;
}

/* The metric's index in this process's file, or 0. */
static uint32_t declared(int id)
{
    cct_lock(&declarations()->lock);
    if (!declarations()->indexes[id])
        declarations()->indexes[id] = cct_writer_metric(process_writer(), &definitions[id]);
    uint32_t index = declarations()->indexes[id];
    cct_unlock(&declarations()->lock);
    return index;
}

void own_metrics_declare(void)
{
    for (int id = 0; id < definition_count; id++)
        declared(id);
}

EXPORTED int gpucct_metric_define(const gpucct_metric_t *metric)
{
    gpucct_metric_t given;
    int id = struct_take(&given, sizeof given, metric, SIZE_THROUGH(gpucct_metric_t, combine));
    if (id != 0 || !is_valid(&given))
        return id != 0 ? id : -EINVAL;
    struct thread *thread = thread_enter();
    if (!thread)
        return -EIO;
    cct_lock(&declarations()->lock);
    id = define(&given);
    cct_unlock(&declarations()->lock);
    id = id < 0 || declared(id) ? id : -EIO;
    thread_leave(thread);
    papi_follow();
    return id;
}

/* The row is the calling thread's own, whoever's context it is in. */
static struct cct_row *find_row(struct thread *thread, cct_handle context, int id, uint32_t ranges,
                                bool is_limited)
{
    uint64_t key = cct_halves((uint32_t)id, ranges);
    const struct cct_map_value *known = cct_map_find(rows_of(thread), context, key);
    if (known)
        return known->pointer;
    if ((is_limited && overflow_is_due(process_writer())) || !cct_map_make_room(rows_of(thread)))
        return NULL;
    uint32_t allowed = range_set_for_new_row(thread, ranges);
    if (allowed != ranges)
        return find_row(thread, context, id, allowed, is_limited);
    struct cct_layout layout = {.metrics = {declared(id)}};
    struct cct_row row = {.context = context,
                          .attributes = ranges,
                          .layout = cct_writer_intern(process_writer(), CCT_LAYOUTS, &layout),
                          .slots = {cct_empty_value(definitions[id].combine)}};
    struct cct_row *stored = layout.metrics[0] && row.layout
                                 ? cct_writer_append(process_writer(), CCT_ROWS, &row).records
                                 : NULL;
    if (stored) {
        cct_map_put(rows_of(thread), context, key,
                    (struct cct_map_value){.id = 1, .pointer = stored});
        row_was_added(ranges);
    }
    return stored;
}

static struct cct_row *find_row_or_overflow(struct thread *thread, cct_handle context, int id)
{
    struct cct_row *row = find_row(thread, context, id, ranges_current(thread), true);
    if (row)
        return row;
    cct_handle overflow = overflow_enter(thread);
    row = overflow ? find_row(thread, overflow, id, 0, false) : NULL;
    overflow_leave();
    return row;
}

EXPORTED int gpucct_metric_add(gpucct_handle_t handle, int id, int64_t value)
{
    if (id < 0 || id >= definition_count || handle == GPUCCT_NO_CONTEXT)
        return -EINVAL;
    struct thread *thread = thread_enter_or_drop();
    if (!thread)
        return -EIO;
    bool is_handle = handle < thread_writer(thread)->store.header->counts[CCT_FRAMES];
    struct cct_row *row = is_handle ? find_row_or_overflow(thread, handle, id) : NULL;
    if (row) {
        int64_t total = atomic_load_explicit(&row->slots[0], memory_order_relaxed);
        combine_into(&total, definitions[id].combine, value);
        atomic_store_explicit(&row->slots[0], total, memory_order_release);
        row_changed(row, CCT_BY_PROGRAM);
    } else if (is_handle) {
        process_lose(CCT_LOSS_DROPPED, 1);
    }
    thread_leave(thread);
    seal_check();
    if (!is_handle)
        return -EINVAL;
    return row ? 0 : -EIO;
}
