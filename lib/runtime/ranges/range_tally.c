/* A tally's row lies in its thread's root, so no stack is captured for it. */
#include "lib/runtime/ranges/range_tally.h"

#include "cct/format/row.h"
#include "lib/runtime/ranges/early_sets.h"
#include "lib/runtime/ranges/range_sets.h"

enum {
    MAX_EARLY_TALLIES = 1 << 16
};

/* The lists grow only at their heads. */
struct all_tallies {
    struct range_tally *_Atomic newest;
    struct range_tally *_Atomic newest_early;
    _Atomic uint32_t early_count;
    _Atomic bool has_news;
};

PROCESS_LOCAL(struct all_tallies, all)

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
    /* The limits on ranges bound these rows, so they take none from the call paths. */
    writer->exempt_rows++;
    bool is_whole = operation.placeholder && row.context && row.operation && set && row.layout;
    struct cct_row *added = is_whole ? cct_writer_append(writer, CCT_ROWS, &row).records : NULL;
    if (!added) {
        writer->exempt_rows--;
        process_lose(CCT_LOSS_RANGE_ERRORS, 1);
        process_warn_of_shortage();
        return NULL;
    }
    range_set_count_row(set);
    all()->has_news = true;
    return added;
}

static void list_as_early(struct range_tally *tally, uint32_t set)
{
    tally->early_set = set;
    all()->early_count++;
    tally->next_early = all()->newest_early;
    while (!atomic_compare_exchange_weak(&all()->newest_early, &tally->next_early, tally))
        continue;
}

static uint64_t owner_of(const struct thread *thread)
{
    return thread ? thread->capture.slot + UINT64_C(1) : 0;
}

__attribute__((noinline)) static struct range_tally *add_tally(struct range_tallies *tallies,
                                                               struct thread *thread, uint32_t set,
                                                               enum cct_attribute_kind kind)
{
    KEEP_ERRNO;
    uint32_t allowed = set;
    if (thread)
        allowed = range_set_for_new_row(thread, set);
    else if (all()->early_count >= MAX_EARLY_TALLIES)
        allowed = early_set_other();
    if (allowed != set)
        return range_tally_of(tallies, thread, allowed, kind);
    struct range_tally *tally = cct_map_make_room(&tallies->by_set)
                                    ? cct_arena_alloc(&tallies->arena, sizeof *tally)
                                    : NULL;
    if (!tally) {
        process_lose(CCT_LOSS_RANGE_ERRORS, 1);
        return NULL;
    }
    tally->is_started = kind == CCT_STARTED_RANGE;
    if (thread)
        tally->row = add_row(thread, set);
    else
        list_as_early(tally, set);
    tally->next = all()->newest;
    while (!atomic_compare_exchange_weak(&all()->newest, &tally->next, tally))
        continue;
    cct_map_put(&tallies->by_set, set, owner_of(thread),
                (struct cct_map_value){.id = 1, .pointer = tally});
    return tally;
}

struct range_tally *range_tally_of(struct range_tallies *tallies, struct thread *thread,
                                   uint32_t set, enum cct_attribute_kind kind)
{
    const struct cct_map_value *known = cct_map_find(&tallies->by_set, set, owner_of(thread));
    return known ? known->pointer : add_tally(tallies, thread, set, kind);
}

static void add(struct range_tally *tally, enum cct_range_slot slot, int64_t amount)
{
    cct_add_unshared(&tally->values[slot], amount);
    struct cct_row *row = tally->row;
    if (row)
        atomic_store_explicit(&row->slots[slot], tally->values[slot], memory_order_release);
}

/* An exchange, so that no stretch is added both by its thread and by one that settles. */
static void add_open_time(struct range_tally *tally, int64_t now_ns)
{
    int64_t open = tally->values[CCT_SLOT_OPEN_RANGES];
    int64_t ns = open > 0 ? now_ns - atomic_exchange(&tally->open_since_ns, now_ns) : 0;
    if (ns > 0)
        add(tally, CCT_SLOT_DURATION_NS, tally->is_started ? open * ns : ns);
}

void range_tally_open(struct range_tally *tally, int64_t now_ns)
{
    if (!tally)
        return;
    add_open_time(tally, now_ns);
    atomic_store_explicit(&tally->open_since_ns, now_ns, memory_order_relaxed);
    add(tally, CCT_SLOT_RANGES, 1);
    add(tally, CCT_SLOT_OPEN_RANGES, 1);
}

void range_tally_close(struct range_tally *tally, int64_t now_ns)
{
    if (!tally)
        return;
    add_open_time(tally, now_ns);
    add(tally, CCT_SLOT_OPEN_RANGES, -1);
}

void range_tally_enter(struct range_tally *tally, int64_t now_ns)
{
    if (tally)
        atomic_store_explicit(&tally->innermost_since_ns, now_ns, memory_order_relaxed);
}

void range_tally_leave(struct range_tally *tally, int64_t now_ns, int64_t covered_ns)
{
    int64_t since_ns = tally ? atomic_exchange(&tally->innermost_since_ns, 0) : 0;
    if (since_ns && now_ns - since_ns > covered_ns)
        add(tally, CCT_SLOT_INNERMOST_NS, now_ns - since_ns - covered_ns);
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
        struct cct_row *row = add_row(thread, early_set_store(thread, tally->early_set));
        tally->row = row;
        /* Its thread may be storing a newer value. */
        for (int slot = 0; row && slot < CCT_RANGE_SLOTS; slot++)
            atomic_compare_exchange_strong(&row->slots[slot], &(int64_t){0}, tally->values[slot]);
    }
}

void range_tallies_settle(int64_t now_ns)
{
    for (struct range_tally *tally = all()->newest; tally; tally = tally->next) {
        add_open_time(tally, now_ns);
        int64_t since_ns = tally->innermost_since_ns;
        if (since_ns && since_ns < now_ns &&
            atomic_compare_exchange_strong(&tally->innermost_since_ns, &since_ns, now_ns))
            add(tally, CCT_SLOT_INNERMOST_NS, now_ns - since_ns);
    }
}

bool range_tallies_have_news(void)
{
    return all()->has_news && atomic_exchange(&all()->has_news, false);
}
