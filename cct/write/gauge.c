/*
 * A row that has not changed since the latest peak still holds its share of it, so a new peak
 * touches no row: a row saves its level on its first change afterwards.
 *
 * A row gains bytes before its gauge does, and loses them afterwards. So wherever the process is
 * killed, the shares have all that their peak had. Any more is of a call that was under way at
 * that peak and has not returned, so they still describe one true moment.
 */
#include "cct/write/gauge.h"

#include "cct/format/row.h"

#include <sched.h>
#include <stddef.h>
#include <sys/param.h>

/*
 * The state's version has the epoch, and below it the number of moves that are under way. Its value
 * is how far the level is below the peak. At a new peak, it is instead the complement of how much
 * higher that is than the last, so that any thread can finish storing it.
 */
enum {
    ONE_EPOCH = 1 << 16
};

_Static_assert(offsetof(struct cct_gauge, peak) % alignof(struct cct_shared_pair) == 0 &&
                   offsetof(struct cct_gauge, epoch) ==
                       offsetof(struct cct_gauge, peak) + offsetof(struct cct_shared_pair, version),
               "a peak and its epoch are a pair");

static int64_t epoch_of(struct cct_pair state)
{
    return state.version / ONE_EPOCH;
}

/* Of the threads that come here for one peak, only the first changes anything. */
static void store_peak(struct cct_gauge *stored, struct cct_pair state)
{
    struct cct_shared_pair *peak = (struct cct_shared_pair *)&stored->peak;
    struct cct_pair last = cct_pair_load(peak);
    if (last.version == epoch_of(state) - 1)
        cct_pair_replace(
            peak, last, (struct cct_pair){wrapping_sum(last.value, ~state.value), epoch_of(state)});
}

/* The thread that made the latest peak may have stopped before it stored it. */
static struct cct_pair load_state(struct cct_live_gauge *gauge)
{
    for (;;) {
        struct cct_pair state = cct_pair_load(&gauge->state);
        if (state.value >= 0)
            return state;
        if (gauge->state.version == state.version) {
            store_peak(gauge->stored, state);
            return state;
        }
    }
}

/*
 * Gives the epoch of the last peak that came before the change. With `renews`, a level that is at
 * its peak counts as a new one.
 */
static int64_t change_level(struct cct_live_gauge *gauge, int64_t change, bool renews)
{
    for (;;) {
        struct cct_pair before = load_state(gauge);
        int64_t room = wrapping_difference(MAX(before.value, 0), change);
        bool is_peak = room < 0 || (renews && room == 0);
        struct cct_pair after = {room, before.version};
        if (is_peak)
            after = (struct cct_pair){~wrapping_difference(0, room), before.version + ONE_EPOCH};
        if (is_peak && before.version % ONE_EPOCH != 0) {
            sched_yield();
        } else if (cct_pair_replace(&gauge->state, before, after)) {
            if (is_peak)
                store_peak(gauge->stored, after);
            return epoch_of(before);
        }
    }
}

/* `level` is what the row has held since before the peak of that epoch. */
static void save_share(struct cct_row *row, int64_t level, int64_t epoch)
{
    if (row->slots[CCT_SLOT_EPOCH] == epoch)
        return;
    atomic_store_explicit(&row->slots[CCT_SLOT_PEAK_SHARE], level, memory_order_release);
    atomic_store_explicit(&row->slots[CCT_SLOT_EPOCH], epoch, memory_order_release);
}

static void change_row(struct cct_row *row, int64_t change, int64_t epoch,
                       cct_row_observer *observe)
{
    save_share(row, row->slots[CCT_SLOT_LEVEL], epoch);
    cct_add_unshared(&row->slots[CCT_SLOT_LEVEL], change);
    if (observe)
        observe(row);
}

/* Another thread's peak may have come between a row's change and the gauge's. It had none of it. */
static void confirm(struct cct_row *row, int64_t change, int64_t epoch, cct_row_observer *observe)
{
    if (row->slots[CCT_SLOT_EPOCH] == epoch)
        return;
    save_share(row, wrapping_difference(row->slots[CCT_SLOT_LEVEL], change), epoch);
    if (observe)
        observe(row);
}

/* The stored level falls first and rises last, so it is never above the stored peak. */
void cct_row_hold(struct cct_row *row, struct cct_live_gauge *gauge, int64_t change,
                  cct_row_observer *observe)
{
    if (change < 0) {
        gauge->stored->level += change;
        change_row(row, change, change_level(gauge, change, false), observe);
    } else {
        change_row(row, change, gauge->stored->epoch, observe);
        confirm(row, change, change_level(gauge, change, false), observe);
        gauge->stored->level += change;
    }
}

/* Gives the epoch. */
static int64_t count_move(struct cct_live_gauge *gauge, int change)
{
    struct cct_pair state;
    do
        state = load_state(gauge);
    while (!cct_pair_replace(&gauge->state, state,
                             (struct cct_pair){state.value, state.version + change}));
    return epoch_of(state);
}

/* A peak between the two rows' changes would lack the bytes, so it waits for them. */
void cct_row_move(struct cct_row *from, struct cct_row *to, struct cct_live_gauge *gauge,
                  int64_t bytes, cct_row_observer *observe)
{
    int64_t epoch = count_move(gauge, 1);
    change_row(from, -bytes, epoch, observe);
    change_row(to, bytes, epoch, observe);
    count_move(gauge, -1);
    change_level(gauge, 0, true);
}
