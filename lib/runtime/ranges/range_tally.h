/*
 * The count and the host's time of one set of ranges. A tally is kept in memory, and copied to a
 * row once there is a profile. Times are those of window_now, which stands still during a pause.
 */
#ifndef RUNTIME_RANGES_RANGE_TALLY_H
#define RUNTIME_RANGES_RANGE_TALLY_H

#include "lib/runtime/thread/thread.h"

/* One thread at a time may change it, and any may settle it. It is never freed. */
struct range_tally {
    _Atomic int64_t values[CCT_RANGE_SLOTS];
    /* Up to when the open ranges' time has been added. */
    _Atomic int64_t open_since_ns;
    /* Likewise for the time in which it is the innermost; 0 while it is not. */
    _Atomic int64_t innermost_since_ns;
    struct cct_row *_Atomic row;
    /* Started ranges each have their own time, while a pushed one that is open twice has one. */
    bool is_started;
    /* An early set, if it was made without a slot. */
    uint32_t set;
    struct range_tally *next;
    struct range_tally *next_early;
};

/* The tallies of a slot, or the early ones of a list of ranges. A zeroed one is empty. */
struct range_tallies {
    struct cct_map by_set;
    struct cct_arena arena;
};

/*
 * The slot's tally, which is that of another set past a limit; or without a slot, the one in
 * `early` for an early set. NULL when memory is short.
 */
struct range_tally *range_tally_of(struct range_tallies *early, struct thread *thread, uint32_t set,
                                   enum cct_attribute_kind kind);

/*
 * Counts and times a range, open since `opened_ns`, in the set that its operations have, and no
 * longer in its stand-in. Gives the tally that has it now.
 */
struct range_tally *range_tally_replace(struct range_tally *stand_in, struct thread *thread,
                                        uint32_t set, int64_t opened_ns, int64_t now_ns);

/* Each of these does nothing for NULL. */
void range_tally_open(struct range_tally *tally, int64_t now_ns);
void range_tally_close(struct range_tally *tally, int64_t now_ns);
void range_tally_enter(struct range_tally *tally, int64_t now_ns);
/* `covered_ns` of the time since it was entered has gone to other tallies. */
void range_tally_leave(struct range_tally *tally, int64_t now_ns, int64_t covered_ns);

/* Whether any tally awaits its row, and gives them theirs. */
bool range_tallies_are_early(void);
void range_tallies_store(struct thread *thread);

/* Shows in the rows the time so far of all that are open. It takes no lock. */
void range_tallies_settle(int64_t now_ns);

/* True once after rows were added. */
bool range_tallies_have_news(void);

#endif
