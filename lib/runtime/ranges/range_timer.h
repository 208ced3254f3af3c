/*
 * Keeps the tallies of one list of ranges as the list changes. A range that is opened during a
 * pause gets its tally later, and only if it is still open once recorded time has passed.
 */
#ifndef RUNTIME_RANGES_RANGE_TIMER_H
#define RUNTIME_RANGES_RANGE_TIMER_H

#include "lib/runtime/process/window.h"
#include "lib/runtime/ranges/range_list.h"

/* A zeroed one is ready. Its functions need process_locals. */
struct range_timer {
    struct range_list list;
    struct range_tallies early_tallies;
    struct range_tally *innermost;
    /* The list changed during a pause, and has not been followed since. */
    _Atomic bool is_behind;
    /* Tells a forked child that the tallies are its parent's. */
    uint32_t process;
    /* See range_timer_inside_ns. */
    _Atomic int64_t inside;
};

struct range_change {
    /* For the tallies' sets. */
    struct set_request sets;
    struct recorded_time now;
    /* A range is tallied without the others that are open. */
    bool stands_alone;
    /* As in range_tally_leave. */
    int64_t covered_ns;
};

/* These two go around each change to the list, and may have none between them. */
void range_timer_stop(struct range_timer *timer, const struct range_change *change);
void range_timer_resume(struct range_timer *timer, const struct range_change *change);

/* Whether the next operation should call range_timer_replace_stand_ins. */
static inline bool range_timer_has_stand_ins(const struct range_timer *timer)
{
    return timer->list.count > 0 && timer->list.ranges[timer->list.count - 1].has_stand_in;
}

/* Moves those ranges to the tallies of their operations' sets, which `work` asks for. */
void range_timer_replace_stand_ins(struct range_timer *timer, const struct set_request *work);

/* For how long the list has had a range in it. Safe on any thread. */
int64_t range_timer_inside_ns(const struct range_timer *timer, int64_t now_ns);

#endif
