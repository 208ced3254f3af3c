/* A direct-mapped table in which one word tells a call, so that nobody sees half of that. */
#include "lib/runtime/events/correlation.h"

/*
 * The word is the id's upper bits over the row's address. Mappings lie below 2^48 unless asked
 * otherwise, and rows are aligned to 16, which leaves the low bits for flags.
 */
#define LAP_SHIFT 48U
#define LAP_MASK (UINT32_MAX >> CORRELATION_BITS)
#define ADDRESS_MASK ((UINT64_C(1) << LAP_SHIFT) - 16)
#define USED UINT64_C(1)
#define TIMED UINT64_C(2)
#define MODE_SHIFT 2U
#define MODE_MASK 3U

enum {
    ENTRIES_IN_LINE = 4,
    LINES_IN_PAGE = 64,
    ENTRIES_IN_PAGE = ENTRIES_IN_LINE * LINES_IN_PAGE,
};

/* Threads that launch at once get neighbouring ids, so those go to different cache lines. */
static struct correlation_entry *entry_of(struct correlation *table, uint32_t id)
{
    uint32_t page = id % (1U << CORRELATION_BITS) / ENTRIES_IN_PAGE;
    return &table->entries[page * ENTRIES_IN_PAGE + id % LINES_IN_PAGE * ENTRIES_IN_LINE +
                           id / LINES_IN_PAGE % ENTRIES_IN_LINE];
}

void correlation_publish(struct correlation *table, uint32_t id, struct row_ref *row,
                         enum correlation_mode mode, uint64_t call_ns)
{
    uint64_t lap = id >> CORRELATION_BITS;
    uint64_t entry = lap << LAP_SHIFT | (uintptr_t)row | USED | (uint64_t)mode << MODE_SHIFT;
    struct correlation_entry *slot = entry_of(table, id);
    atomic_store_explicit(&slot->call_ns, call_ns, memory_order_relaxed);
    atomic_store_explicit(&slot->word, entry, memory_order_release);
}

enum correlation_outcome correlation_claim(struct correlation *table, uint32_t id, bool has_time,
                                           struct correlated_call *call)
{
    struct correlation_entry *slot = entry_of(table, id);
    uint64_t entry = atomic_load_explicit(&slot->word, memory_order_acquire);
    *call = (struct correlated_call){0};
    if (!(entry & USED))
        return CORRELATION_UNKNOWN;
    /* Ids wrap, so "later" means less than half of their range ahead. */
    uint32_t laps_ahead = ((uint32_t)(entry >> LAP_SHIFT) - (id >> CORRELATION_BITS)) & LAP_MASK;
    if (laps_ahead != 0)
        return laps_ahead <= LAP_MASK / 2 ? CORRELATION_FORGOTTEN : CORRELATION_UNKNOWN;

    call->row = (struct row_ref *)(uintptr_t)(entry & ADDRESS_MASK);
    call->start_ns = atomic_load_explicit(&slot->call_ns, memory_order_relaxed);
    enum correlation_mode mode = entry >> MODE_SHIFT & MODE_MASK;
    if (mode != RECORDS_TIME_THE_CALL)
        return mode == RECORDS_TIME_ITS_PARTS ? CORRELATION_PART : CORRELATION_EXPANDS;
    bool first = has_time && !(entry & TIMED) &&
                 atomic_compare_exchange_strong(&slot->word, &entry, entry | TIMED);
    return first ? CORRELATION_FIRST : CORRELATION_AGAIN;
}
