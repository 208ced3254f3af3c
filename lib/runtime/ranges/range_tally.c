/* A tally's row lies in its thread's root, so no stack is captured for it. */
#include "lib/runtime/ranges/range_tally.h"

#include "cct/format/row.h"
#include "lib/runtime/process/watched.h"
#include "lib/runtime/ranges/early_sets.h"
#include "lib/runtime/ranges/range_sets.h"

#include <sys/param.h>

enum {
    MAX_EARLY_TALLIES = 1 << 16,
    /* More than the rows that operations inside ranges can have. */
    MAX_REPLACEMENTS = 1 << 20,
};

/* The lists grow only at their heads. */
struct all_tallies {
    struct range_tally *_Atomic newest;
    struct range_tally *_Atomic newest_early;
    _Atomic uint32_t early_count;
    _Atomic uint32_t replacements;
    _Atomic bool has_news;
};

PROCESS_LOCAL(struct all_tallies, all)
/* They pass to the next thread with the root that their rows lie in. */
SLOT_LOCAL(struct range_tallies, tallies_of)

static struct cct_row *add_row(struct thread *thread, uint32_t set)
{
    static const struct cct_layout layout = {
        .metrics = {[CCT_SLOT_RANGES] = CCT_M_RANGES, [CCT_SLOT_INNERMOST_NS] = CCT_M_RANGE_NS}};
    struct cct_writer *writer = thread_writer(thread);
    cct_frame root = cct_make_frame(CCT_MARKER_THREAD, thread->capture.slot);
    struct cct_operation operation = {.placeholder =
                                          cct_writer_string(writer, CCT_RANGE_PLACEHOLDER).id};
    struct cct_row row = {cct_tree_insert(&thread->capture.tree, 0, &root, 1),
                          cct_writer_intern(writer, CCT_OPERATIONS, &operation), set,
                          cct_writer_intern(writer, CCT_LAYOUTS, &layout), .slots = {0}};
    bool is_whole = operation.placeholder && row.context && row.operation && set && row.layout;
    /* The limits on ranges bound these rows, so they take none from the call paths. */
    struct cct_row *added = is_whole ? cct_writer_exempt_row(writer, &row) : NULL;
    if (!added) {
        process_lose(CCT_LOSS_RANGE_ERRORS, 1);
        process_warn_of_shortage();
        return NULL;
    }
    all()->has_news = true;
    return added;
}

static void list_as_early(struct range_tally *tally)
{
    all()->early_count++;
    tally->next_early = all()->newest_early;
    while (!atomic_compare_exchange_weak(&all()->newest_early, &tally->next_early, tally))
        continue;
}

__attribute__((noinline)) static struct range_tally *add_tally(struct range_tallies *tallies,
                                                               struct thread *thread, uint32_t set,
                                                               enum cct_attribute_kind kind)
{
    KEEP_ERRNO;
    struct range_tally *tally = cct_map_make_room(&tallies->by_set)
                                    ? cct_arena_alloc(&tallies->arena, sizeof *tally)
                                    : NULL;
    if (!tally) {
        process_lose(CCT_LOSS_RANGE_ERRORS, 1);
        return NULL;
    }
    tally->is_started = kind == CCT_STARTED_RANGE;
    tally->set = set;
    if (thread)
        tally->row = add_row(thread, set);
    else
        list_as_early(tally);
    tally->next = all()->newest;
    while (!atomic_compare_exchange_weak(&all()->newest, &tally->next, tally))
        continue;
    cct_map_put(&tallies->by_set, set, kind, (struct cct_map_value){.id = 1, .pointer = tally});
    return tally;
}

struct range_tally *range_tally_of(struct range_tallies *early, struct thread *thread, uint32_t set,
                                   enum cct_attribute_kind kind)
{
    struct range_tallies *tallies = thread ? tallies_of(thread) : early;
    const struct cct_map_value *known = cct_map_find(&tallies->by_set, set, kind);
    if (known)
        return known->pointer;
    uint32_t allowed = set;
    if (thread)
        allowed = range_set_for_new_tally(thread, set);
    else if (all()->early_count >= MAX_EARLY_TALLIES)
        allowed = early_set_other();
    if (allowed != set)
        return range_tally_of(early, thread, allowed, kind);
    struct range_tally *tally = add_tally(tallies, thread, set, kind);
    if (thread && tally && tally->row)
        range_set_count_tally();
    return tally;
}

static void add(struct range_tally *tally, enum cct_range_slot slot, int64_t amount)
{
    cct_add_unshared(&tally->values[slot], amount);
    struct cct_row *row = tally->row;
    if (!row)
        return;
    atomic_store_explicit(&row->slots[slot], tally->values[slot], memory_order_release);
    if (slot != CCT_SLOT_OPEN_RANGES)
        row_changed(row, CCT_BY_RANGE);
}

/* How many times a moment counts in its duration. */
static int64_t weight_of(const struct range_tally *tally)
{
    int64_t open = tally->values[CCT_SLOT_OPEN_RANGES];
    return tally->is_started ? open : open > 0;
}

/* A stretch's beginning moves before the stretch is added, so that settling never has it twice. */
static void change_open(struct range_tally *tally, int64_t now_ns, int64_t change)
{
    int64_t ns = MAX(now_ns - tally->open_since_ns, 0);
    int64_t weight = weight_of(tally);
    atomic_store_explicit(&tally->open_since_ns, now_ns, memory_order_release);
    add(tally, CCT_SLOT_OPEN_RANGES, change);
    if (weight)
        add(tally, CCT_SLOT_DURATION_NS, weight * ns);
}

void range_tally_open(struct range_tally *tally, int64_t now_ns)
{
    if (!tally)
        return;
    add(tally, CCT_SLOT_RANGES, 1);
    change_open(tally, now_ns, 1);
}

void range_tally_close(struct range_tally *tally, int64_t now_ns)
{
    if (tally)
        change_open(tally, now_ns, -1);
}

void range_tally_enter(struct range_tally *tally, int64_t now_ns)
{
    if (tally)
        atomic_store_explicit(&tally->innermost_since_ns, now_ns, memory_order_relaxed);
}

void range_tally_leave(struct range_tally *tally, int64_t now_ns, int64_t covered_ns)
{
    if (!tally)
        return;
    int64_t ns = MAX(now_ns - tally->innermost_since_ns - covered_ns, 0);
    atomic_store_explicit(&tally->innermost_since_ns, 0, memory_order_relaxed);
    add(tally, CCT_SLOT_INNERMOST_NS, ns);
}

/* Adds a range that has been open for `ns`, or with a `change` of -1 takes one away. */
static void backdate(struct range_tally *tally, int64_t now_ns, int64_t ns, int64_t change)
{
    int64_t weight = weight_of(tally);
    add(tally, CCT_SLOT_RANGES, change);
    change_open(tally, now_ns, change);
    add(tally, CCT_SLOT_DURATION_NS, (weight_of(tally) - weight) * ns);
}

struct range_tally *range_tally_replace(struct range_tally *stand_in, struct thread *thread,
                                        uint32_t set, int64_t opened_ns, int64_t now_ns)
{
    enum cct_attribute_kind kind = stand_in->is_started ? CCT_STARTED_RANGE : CCT_PUSHED_RANGE;
    const struct cct_map_value *known = cct_map_find(&tallies_of(thread)->by_set, set, kind);
    struct range_tally *tally = known ? known->pointer : NULL;
    if (!tally && all()->replacements < MAX_REPLACEMENTS) {
        tally = add_tally(tallies_of(thread), thread, set, kind);
        all()->replacements += tally != NULL;
    }
    if (!tally || tally == stand_in)
        return stand_in;
    backdate(stand_in, now_ns, now_ns - opened_ns, -1);
    backdate(tally, now_ns, now_ns - opened_ns, 1);
    return tally;
}

bool range_tallies_are_early(void)
{
    return atomic_load_explicit(&all()->newest_early, memory_order_relaxed) != NULL;
}

/* Oldest first, so that rows and names lie as if the profile had been there. */
void range_tallies_store(struct thread *thread)
{
    struct range_tally *oldest = NULL;
    for (struct range_tally *tally = atomic_exchange(&all()->newest_early, NULL), *older; tally;
         tally = older) {
        older = tally->next_early;
        tally->next_early = oldest;
        oldest = tally;
    }
    for (struct range_tally *tally = oldest; tally; tally = tally->next_early) {
        struct cct_row *row = add_row(thread, early_set_store(thread, tally->set));
        if (row)
            range_set_count_tally();
        tally->row = row;
        /* Its thread may be storing a newer value. */
        for (int slot = 0; row && slot < CCT_RANGE_SLOTS; slot++)
            atomic_compare_exchange_strong(&row->slots[slot], &(int64_t){0}, tally->values[slot]);
        if (row)
            row_changed(row, CCT_BY_RANGE);
    }
}

/* Only the row changes, and the tally's thread has the last word there. */
static void settle(const struct range_tally *tally, enum cct_range_slot slot, int64_t now_ns)
{
    struct cct_row *row = tally->row;
    if (!row)
        return;
    int64_t shown = row->slots[slot];
    int64_t value = tally->values[slot];
    bool is_duration = slot == CCT_SLOT_DURATION_NS;
    int64_t weight = is_duration ? weight_of(tally) : 1;
    int64_t since_ns = is_duration ? tally->open_since_ns : tally->innermost_since_ns;
    if (weight && since_ns && since_ns < now_ns)
        atomic_compare_exchange_strong(&row->slots[slot], &shown,
                                       value + weight * (now_ns - since_ns));
    row_changed(row, CCT_BY_RANGE);
}

void range_tallies_settle(int64_t now_ns)
{
    for (struct range_tally *tally = all()->newest; tally; tally = tally->next) {
        settle(tally, CCT_SLOT_DURATION_NS, now_ns);
        settle(tally, CCT_SLOT_INNERMOST_NS, now_ns);
    }
}

bool range_tallies_have_news(void)
{
    return all()->has_news && atomic_exchange(&all()->has_news, false);
}
