/* Finds a row's links by its address, since a row has no room for them. */
#include "cct/write/watch.h"

#include "cct/base/map.h"
#include "cct/base/pair.h"

enum {
    FIRST_CAPACITY = 256,
    LANES = 16,
    CACHE_LINE = 64,
    PEAK_READ_ATTEMPTS = 1000,
};

/* What the rows of one gauge hold. Their share of its peak is that, less what has changed since. */
struct peak_sum {
    struct peak_sum *next;
    const struct cct_gauge *gauge;
    _Atomic int64_t level;
    /* The change since the peak whose epoch is the version. */
    struct cct_shared_pair since;
    /* The two above agree while no update is under way. */
    _Atomic uint64_t updates_begun;
    _Atomic uint64_t updates_ended;
};

struct cct_watch {
    struct cct_watches *set;
    uint32_t metric;
    enum cct_combine combine;
    enum cct_author author;
    _Atomic bool lacks_rows;
    struct peak_sum *_Atomic peaks;
    /* A sum has a part in each. An extreme or a level is in the first, to be read in one piece. */
    struct {
        char apart[CACHE_LINE - sizeof(int64_t)];
        _Atomic int64_t value;
    } lanes[LANES];
    char apart[CACHE_LINE];
};

/* One slot of one row, in one watch. */
struct link {
    struct link *next;
    struct cct_watch *watch;
    _Atomic int64_t seen;
    uint32_t slot;
    enum cct_author author;
};

/* For a share of a peak, `link.seen` is of the row's level. */
struct peak_link {
    struct link link;
    struct cct_shared_pair seen_since;
    struct peak_sum *sum;
};

struct watched_row {
    const struct cct_row *_Atomic row;
    struct link *_Atomic links;
};

/* An open-addressed table. One that has been outgrown stays, since a writer may be in it. */
struct cct_watched_rows {
    size_t capacity;
    size_t count;
    struct watched_row at[];
};

/* The row's place, or the empty one where it belongs. */
static struct watched_row *probe(struct cct_watched_rows *rows, const struct cct_row *row)
{
    for (size_t index = cct_map_hash((uintptr_t)row, 0) >> 32U;; index++) {
        struct watched_row *place = &rows->at[index & (rows->capacity - 1)];
        const struct cct_row *there = place->row;
        if (there == row || !there)
            return place;
    }
}

/*
 * Two threads may be here for one slot. The exchange gives each difference to one of them, and the
 * last to make one looks again, in case the value that it had read was old by then.
 */
static void pass_on(const _Atomic int64_t *slot, _Atomic int64_t *seen, _Atomic int64_t *sum)
{
    for (;;) {
        int64_t before = *seen;
        int64_t now = *slot;
        if (now == before)
            return;
        if (atomic_compare_exchange_strong(seen, &before, now))
            *sum += wrapping_difference(now, before);
    }
}

static void pass_on_extreme(int64_t value, enum cct_combine combine, _Atomic int64_t *extreme)
{
    int64_t known = *extreme;
    while ((combine == CCT_MIN ? value < known : value > known) &&
           !atomic_compare_exchange_weak(extreme, &known, value))
        continue;
}

/* A change that came before a later peak is in that peak, and so needs no place here. */
static void add_since(struct cct_shared_pair *since, int64_t change, int64_t epoch)
{
    struct cct_pair known;
    do
        known = cct_pair_load(since);
    while (known.version <= epoch &&
           !cct_pair_replace(
               since, known,
               (struct cct_pair){wrapping_sum(known.version == epoch ? known.value : 0, change),
                                 epoch}));
}

/* A share lies between the row's level and its epoch. */
static void pass_on_peak(const _Atomic int64_t *share, struct peak_link *link)
{
    struct peak_sum *sum = link->sum;
    sum->updates_begun++;
    pass_on(share - 1, &link->link.seen, &sum->level);
    for (;;) {
        struct cct_pair before = cct_pair_load(&link->seen_since);
        int64_t epoch = share[1];
        struct cct_pair now = {wrapping_difference(share[-1], share[0]), epoch};
        if (cct_pairs_are_equal(now, before))
            break;
        int64_t counted = before.version == epoch ? before.value : 0;
        if (cct_pair_replace(&link->seen_since, before, now))
            add_since(&sum->since, wrapping_difference(now.value, counted), epoch);
    }
    sum->updates_ended++;
}

static void update(struct link *link, const struct cct_row *row, unsigned lane)
{
    struct cct_watch *watch = link->watch;
    const _Atomic int64_t *slot = &row->slots[link->slot];
    if (watch->combine == CCT_SUM)
        pass_on(slot, &link->seen,
                &watch->lanes[link->author == CCT_BY_MEMORY ? 0 : lane % LANES].value);
    else if (watch->combine == CCT_PEAK_SHARE)
        pass_on_peak(slot, (struct peak_link *)link);
    else
        pass_on_extreme(*slot, watch->combine, &watch->lanes[0].value);
}

/* ThreadSanitizer ignores fences, and gcc says so. This one orders only atomic accesses. */
#if defined(__SANITIZE_THREAD__) && !defined(__clang__) && __GNUC__ >= 11
#pragma GCC diagnostic ignored "-Wtsan"
#endif

void cct_watches_update(const struct cct_watches *watches, const struct cct_row *row,
                        enum cct_author author, unsigned lane)
{
    /* Either this finds a link that is being added, or the thread that adds it finds the change. */
    atomic_thread_fence(memory_order_seq_cst);
    struct cct_watched_rows *rows = watches->rows;
    const struct watched_row *place = rows ? probe(rows, row) : NULL;
    if (!place || place->row != row)
        return;
    for (struct link *link = place->links; link; link = link->next) {
        if (link->author == author)
            update(link, row, lane);
    }
}

static enum cct_author author_of(uint32_t metric)
{
    if (metric >= CCT_METRIC_COUNT)
        return CCT_BY_PROGRAM;
    if (metric == CCT_M_RANGES || metric == CCT_M_RANGE_NS)
        return CCT_BY_RANGE;
    if (metric == CCT_M_BUSY_NS || metric_is_of_gaps(metric))
        return CCT_BY_SWEEP;
    if (cct_builtin_metrics[metric].combine == CCT_PEAK_SHARE || metric == CCT_M_LIVE_BYTES ||
        metric == CCT_M_PINNED_LIVE_BYTES || metric == CCT_M_SUBALLOC_LIVE_BYTES ||
        metric == CCT_M_REALLOCS)
        return CCT_BY_MEMORY;
    return cct_metric_needs_device_times(metric) ? CCT_BY_DEVICE : CCT_BY_CALL;
}

struct cct_watch *cct_watch_create(cct_watches_opener *open, uint32_t metric,
                                   enum cct_combine combine)
{
    struct cct_watches *set = open(author_of(metric));
    struct cct_watch *watch = set ? cct_arena_alloc(&set->arena, sizeof *watch) : NULL;
    if (!watch)
        return NULL;
    watch->set = set;
    watch->metric = metric;
    watch->combine = combine;
    watch->author = author_of(metric);
    watch->lanes[0].value = cct_empty_value(combine);
    return watch;
}

static bool make_room(struct cct_watches *watches)
{
    struct cct_watched_rows *old = watches->rows;
    if (old && old->count < old->capacity / 2)
        return true;
    size_t capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
    struct cct_watched_rows *grown = cct_pages_alloc(sizeof *grown + capacity * sizeof *grown->at);
    if (!grown)
        return false;
    *grown = (struct cct_watched_rows){capacity, old ? old->count : 0};
    for (size_t i = 0; old && i < old->capacity; i++) {
        if (!old->at[i].row)
            continue;
        struct watched_row *place = probe(grown, old->at[i].row);
        atomic_init(&place->row, old->at[i].row);
        atomic_init(&place->links, old->at[i].links);
    }
    watches->rows = grown;
    return true;
}

static struct link *make_peak_link(struct cct_watch *watch, const struct cct_gauge *gauge)
{
    struct peak_sum *sum = watch->peaks;
    while (sum && sum->gauge != gauge)
        sum = sum->next;
    if (!sum && (sum = cct_arena_alloc(&watch->set->arena, sizeof *sum))) {
        sum->gauge = gauge;
        sum->next = watch->peaks;
        watch->peaks = sum;
    }
    struct peak_link *link = sum ? cct_arena_alloc(&watch->set->arena, sizeof *link) : NULL;
    if (!link)
        return NULL;
    link->sum = sum;
    return &link->link;
}

static bool add_link(struct cct_watch *watch, const struct cct_row *row, uint32_t slot,
                     const struct cct_gauge *gauge)
{
    struct link *link = watch->combine == CCT_PEAK_SHARE
                            ? make_peak_link(watch, gauge)
                            : cct_arena_alloc(&watch->set->arena, sizeof *link);
    if (!link || !make_room(watch->set))
        return false;
    struct cct_watched_rows *rows = watch->set->rows;
    struct watched_row *place = probe(rows, row);
    link->next = place->links;
    link->watch = watch;
    link->slot = slot;
    link->author = watch->author;
    rows->count += !place->row;
    place->row = row;
    place->links = link;
    update(link, row, 0);
    return true;
}

void cct_watch_add_row(struct cct_watch *watch, const struct cct_row *row,
                       const struct cct_row_metrics *metrics)
{
    for (int i = 0; i < metrics->count && !watch->lacks_rows; i++) {
        if (metrics->at[i].metric == watch->metric &&
            !add_link(watch, row, metrics->at[i].slot, metrics->gauge))
            watch->lacks_rows = true;
    }
}

static bool add_peak(const struct peak_sum *sum, int64_t *total)
{
    for (int attempt = 0; attempt < PEAK_READ_ATTEMPTS; attempt++) {
        uint64_t ended = sum->updates_ended;
        int64_t level = sum->level;
        struct cct_pair since = cct_pair_load(&sum->since);
        bool is_unchanged = sum->gauge && since.version < sum->gauge->epoch;
        if (sum->updates_begun == ended) {
            combine_into(total, CCT_SUM,
                         is_unchanged ? level : wrapping_difference(level, since.value));
            return true;
        }
    }
    return false;
}

bool cct_watch_read(const struct cct_watch *watch, int64_t *total)
{
    *total = watch->lanes[0].value;
    for (int lane = 1; watch->combine == CCT_SUM && lane < LANES; lane++)
        *total = wrapping_sum(*total, watch->lanes[lane].value);
    for (const struct peak_sum *sum = watch->peaks; sum; sum = sum->next) {
        if (!add_peak(sum, total))
            return false;
    }
    return !watch->lacks_rows;
}
