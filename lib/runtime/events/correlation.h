/* Joins late device records to the calls that caused them, by id. Bounded and lock-free: a
 * direct-mapped table in which one word tells a call, so that nobody sees half of that. */
#ifndef RUNTIME_EVENTS_CORRELATION_H
#define RUNTIME_EVENTS_CORRELATION_H

#include "lib/runtime/rows/operation.h"

/* A call is forgotten only when a later one's id is a multiple of this many further on. */
#define CORRELATION_BITS 20U

struct correlation {
    struct correlation_entry {
        _Atomic uint64_t word;
        _Atomic uint64_t call_ns;
    } entries[1U << CORRELATION_BITS];
};

/* The row is NULL, and the time 0, for a call that is not known. */
struct correlated_call {
    struct row_ref *row;
    uint64_t start_ns;
};

/* What a call's records add to it. */
enum correlation_mode {
    RECORDS_TIME_THE_CALL,
    /* The call counted several operations, and each record says which sort it times. */
    RECORDS_TIME_ITS_PARTS,
    /* The call could not be counted. */
    RECORDS_ARE_OPERATIONS,
};

enum correlation_outcome {
    /* The call was counted, and this is the first of its records with a time. */
    CORRELATION_FIRST,
    CORRELATION_AGAIN,
    /* The call's mode is the second, or the third. */
    CORRELATION_PART,
    CORRELATION_EXPANDS,
    /* The call was probably counted, but a later one has taken its place. */
    CORRELATION_FORGOTTEN,
    CORRELATION_UNKNOWN,
};

/*
 * The word is the id's upper bits over the row's address. Mappings lie below 2^48 unless asked
 * otherwise, and rows are aligned to 16, which leaves the low bits for flags.
 */
#define ENTRY_LAP_SHIFT 48U
#define ENTRY_LAP_MASK (UINT32_MAX >> CORRELATION_BITS)
#define ENTRY_ADDRESS_MASK ((UINT64_C(1) << ENTRY_LAP_SHIFT) - 16)
#define ENTRY_USED UINT64_C(1)
#define ENTRY_TIMED UINT64_C(2)
#define ENTRY_MODE_SHIFT 2U
#define ENTRY_MODE_MASK 3U

enum {
    ENTRIES_IN_LINE = 4,
    LINES_IN_PAGE = 64,
    ENTRIES_IN_PAGE = ENTRIES_IN_LINE * LINES_IN_PAGE,
};

/* Threads that launch at once get neighbouring ids, so those go to different cache lines. */
static inline struct correlation_entry *correlation_entry_of(struct correlation *table, uint32_t id)
{
    uint32_t page = id % (1U << CORRELATION_BITS) / ENTRIES_IN_PAGE;
    return &table->entries[page * ENTRIES_IN_PAGE + id % LINES_IN_PAGE * ENTRIES_IN_LINE +
                           id / LINES_IN_PAGE % ENTRIES_IN_LINE];
}

/* Call at entry, since a record may arrive before the call returns. `row` may be NULL. */
static inline void correlation_publish(struct correlation *table, uint32_t id, struct row_ref *row,
                                       enum correlation_mode mode, uint64_t call_ns)
{
    uint64_t lap = id >> CORRELATION_BITS;
    uint64_t entry =
        lap << ENTRY_LAP_SHIFT | (uintptr_t)row | ENTRY_USED | (uint64_t)mode << ENTRY_MODE_SHIFT;
    struct correlation_entry *slot = correlation_entry_of(table, id);
    atomic_store_explicit(&slot->call_ns, call_ns, memory_order_relaxed);
    atomic_store_explicit(&slot->word, entry, memory_order_release);
}

/* For a call that did something else first, and submitted its work only at that time. */
static inline void correlation_postpone(struct correlation *table, uint32_t id, uint64_t call_ns)
{
    atomic_store_explicit(&correlation_entry_of(table, id)->call_ns, call_ns, memory_order_relaxed);
}

/* From any thread. An id is never retired: one call may yield any number of records. */
static inline enum correlation_outcome correlation_claim(struct correlation *table, uint32_t id,
                                                         bool has_time,
                                                         struct correlated_call *call)
{
    struct correlation_entry *slot = correlation_entry_of(table, id);
    uint64_t entry = atomic_load_explicit(&slot->word, memory_order_acquire);
    *call = (struct correlated_call){0};
    if (!(entry & ENTRY_USED))
        return CORRELATION_UNKNOWN;
    /* Ids wrap, so "later" means less than half of their range ahead. */
    uint32_t laps_ahead =
        ((uint32_t)(entry >> ENTRY_LAP_SHIFT) - (id >> CORRELATION_BITS)) & ENTRY_LAP_MASK;
    if (laps_ahead != 0)
        return laps_ahead <= ENTRY_LAP_MASK / 2 ? CORRELATION_FORGOTTEN : CORRELATION_UNKNOWN;

    call->row = (struct row_ref *)(uintptr_t)(entry & ENTRY_ADDRESS_MASK);
    call->start_ns = atomic_load_explicit(&slot->call_ns, memory_order_relaxed);
    enum correlation_mode mode = entry >> ENTRY_MODE_SHIFT & ENTRY_MODE_MASK;
    if (mode != RECORDS_TIME_THE_CALL)
        return mode == RECORDS_TIME_ITS_PARTS ? CORRELATION_PART : CORRELATION_EXPANDS;
    bool first = has_time && !(entry & ENTRY_TIMED) &&
                 atomic_compare_exchange_strong(&slot->word, &entry, entry | ENTRY_TIMED);
    return first ? CORRELATION_FIRST : CORRELATION_AGAIN;
}

#endif
