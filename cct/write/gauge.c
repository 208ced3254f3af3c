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

/* The state's version has the epoch, and below it the number of moves that are under way. */
enum {
    ONE_EPOCH = 1 << 16
};

static void publish_epoch(struct cct_gauge *stored, int64_t epoch)
{
    int64_t known = stored->epoch;
    while (known < epoch && !atomic_compare_exchange_weak(&stored->epoch, &known, epoch))
        continue;
}

/*
 * Gives the epoch of the last peak that came before the change. With `renews`, a level that is at
 * its peak counts as a new one.
 */
static int64_t change_level(struct cct_live_gauge *gauge, int64_t change, bool renews)
{
    struct cct_pair before;
    int64_t room;
    bool is_peak;
    for (;;) {
        before = cct_pair_load(&gauge->state);
        room = wrapping_difference(before.value, change);
        is_peak = room < 0 || (renews && room == 0);
        struct cct_pair after = is_peak ? (struct cct_pair){0, before.version + ONE_EPOCH}
                                        : (struct cct_pair){room, before.version};
        if (is_peak && before.version % ONE_EPOCH != 0)
            sched_yield();
        else if (cct_pair_replace(&gauge->state, before, after))
            break;
    }
    int64_t epoch = before.version / ONE_EPOCH;
    /* Also for another thread's peak, since that thread may have stopped just here. */
    publish_epoch(gauge->stored, epoch + is_peak);
    gauge->stored->level += change;
    if (room < 0)
        gauge->stored->peak -= room;
    return epoch;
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

void cct_row_hold(struct cct_row *row, struct cct_live_gauge *gauge, int64_t change,
                  cct_row_observer *observe)
{
    if (change < 0) {
        change_row(row, change, change_level(gauge, change, false), observe);
        return;
    }
    change_row(row, change, gauge->stored->epoch, observe);
    confirm(row, change, change_level(gauge, change, false), observe);
}

/* Gives the epoch. */
static int64_t count_move(struct cct_live_gauge *gauge, int change)
{
    struct cct_pair state;
    do
        state = cct_pair_load(&gauge->state);
    while (!cct_pair_replace(&gauge->state, state,
                             (struct cct_pair){state.value, state.version + change}));
    return state.version / ONE_EPOCH;
}

/* A peak between the two rows' changes would lack the bytes, so it waits for them. */
void cct_row_move(struct cct_row *from, struct cct_row *to, struct cct_live_gauge *gauge,
                  int64_t bytes, cct_row_observer *observe)
{
    int64_t epoch = count_move(gauge, 1);
    publish_epoch(gauge->stored, epoch);
    change_row(from, -bytes, epoch, observe);
    change_row(to, bytes, epoch, observe);
    count_move(gauge, -1);
    change_level(gauge, 0, true);
}
