/* Adds up rows, and watches them for a program that keeps asking. */
#include "lib/api/sums.h"

#include "lib/runtime/process/watched.h"

struct sum {
    const struct gpucct_profile *profile;
    uint32_t metric;
    int64_t total;
    size_t steps;
};

/* The running value of a handle and a metric, which has the rows before `next_row`. */
struct running_sum {
    struct cct_watch *watch;
    uint32_t next_row;
};

static void add_rows(struct sum *sum, cct_handle handle)
{
    const struct gpucct_profile *profile = sum->profile;
    const struct cct_profile *file = &profile->file;
    sum->steps++;
    for (uint32_t i = profile->lists[handle].first_row; i; i = profile->next_rows[i]) {
        struct cct_row_metrics metrics;
        cct_row_metrics(&metrics, file, &file->rows[i], true);
        cct_row_combine(&metrics, cct_mapping_record(&file->mapping, CCT_ROWS, i), sum->metric,
                        file->metrics[sum->metric].combine, &sum->total);
        sum->steps++;
    }
}

static void add_subtree(struct sum *sum, cct_handle top)
{
    for (cct_handle at = top; at; at = profile_next(sum->profile, top, at))
        add_rows(sum, at);
}

/*
 * The path that made a region or a task is stored by whichever thread first needs it. So they may
 * hang under another thread's copy of `top`. Each is added with those that are nested in it.
 */
static void add_constructs(struct sum *sum, cct_handle top)
{
    const struct gpucct_profile *profile = sum->profile;
    const struct cct_link *links = profile->file.links;
    for (cct_handle at = profile->first_construct; at; at = profile->lists[at].next_construct) {
        cct_handle copy = links[at].parent;
        while (links[copy].depth > links[top].depth && !profile_begins_construct(profile, copy))
            copy = links[copy].parent;
        if (copy != top && links[copy].depth == links[top].depth &&
            profile_same_path(profile, copy, top))
            add_subtree(sum, at);
    }
}

/* The same rule, seen from below. */
static bool counts_under(const struct gpucct_profile *profile, cct_handle at, cct_handle top)
{
    const struct cct_link *links = profile->file.links;
    bool is_in_construct = false;
    if (top == CCT_ROOT)
        return true;
    for (; links[at].depth > links[top].depth; at = links[at].parent)
        is_in_construct |= profile_begins_construct(profile, at);
    return at == top || (is_in_construct && links[at].depth == links[top].depth &&
                         profile_same_path(profile, at, top));
}

static struct sum empty_sum(const struct gpucct_profile *profile, uint32_t metric)
{
    return (struct sum){profile, metric, cct_empty_value(profile->file.metrics[metric].combine), 0};
}

int64_t sum_exclusive(const struct gpucct_profile *profile, cct_handle top, uint32_t metric)
{
    struct sum sum = empty_sum(profile, metric);
    add_rows(&sum, top);
    return sum.total;
}

static void watch_new_rows(const struct gpucct_profile *profile, cct_handle top,
                           struct running_sum *running)
{
    const struct cct_profile *file = &profile->file;
    for (; running->next_row < profile->rows; running->next_row++) {
        const struct cct_row *copy = &file->rows[running->next_row];
        struct cct_row_metrics metrics;
        if (!counts_under(profile, copy->context, top))
            continue;
        cct_row_metrics(&metrics, file, copy, true);
        cct_watch_add_row(running->watch,
                          cct_mapping_record(&file->mapping, CCT_ROWS, running->next_row),
                          &metrics);
    }
}

/* NULL if it cannot be had. */
static struct running_sum *start_running(struct gpucct_profile *profile, cct_handle top,
                                         uint32_t metric)
{
    if (top != CCT_ROOT && profile->watched_contexts == CCT_MAX_OVERLAPPING_WATCHES)
        return NULL;
    struct cct_watch *watch =
        cct_watch_create(watched_open_for_api, metric, profile->file.metrics[metric].combine);
    struct running_sum *running = watch ? cct_arena_alloc(&profile->arena, sizeof *running) : NULL;
    if (!running)
        return NULL;
    *running = (struct running_sum){watch, .next_row = 1};
    profile->watched_contexts += top != CCT_ROOT;
    return running;
}

/* A program that asks once for each context, as a traversal does, gets no watch. */
int64_t sum_inclusive(struct gpucct_profile *profile, bool is_own, cct_handle top, uint32_t metric)
{
    const struct cct_map_value *known = cct_map_find(&profile->large_sums, top, metric);
    struct running_sum *running = known ? known->pointer : NULL;
    if (known && !running && cct_map_make_room(&profile->large_sums)) {
        running = start_running(profile, top, metric);
        cct_map_put(&profile->large_sums, top, metric,
                    (struct cct_map_value){.id = 1, .pointer = running});
    }
    int64_t total;
    if (running)
        watch_new_rows(profile, top, running);
    if (running && cct_watch_read(running->watch, &total))
        return total;

    struct sum sum = empty_sum(profile, metric);
    add_subtree(&sum, top);
    if (top != CCT_ROOT)
        add_constructs(&sum, top);
    if (is_own && !known && sum.steps > CCT_WATCH_THRESHOLD)
        cct_map_put(&profile->large_sums, top, metric, (struct cct_map_value){.id = 1});
    return sum.total;
}
