/* Only what lies between pauses counts, whether or not its call was made there. */
#include "lib/runtime/busy/sweep.h"

#include "lib/runtime/process/process.h"

#include <sys/param.h>

static struct stretch between_pauses(const struct sweep *sweep, uint64_t from_ns, uint64_t to_ns)
{
    struct stretch free = host_span_next_free(SPAN_PAUSE, from_ns + sweep->lag_ns);
    uint64_t host_to_ns = to_ns + sweep->lag_ns;
    return (struct stretch){MIN(free.from_ns, host_to_ns) - sweep->lag_ns,
                            MIN(free.to_ns, host_to_ns) - sweep->lag_ns};
}

/*
 * Most work lies after the latest pause and compile. These functions are also compiled for that
 * case, in which `is_near_span` is false and their loops have one turn.
 */
#define SPECIALISED __attribute__((always_inline)) static inline

/* The first part of that time that was recorded. It is empty if there is none. */
SPECIALISED struct stretch first_recorded(const struct sweep *sweep, uint64_t from_ns,
                                          uint64_t to_ns, bool is_near_span)
{
    return is_near_span && from_ns < to_ns ? between_pauses(sweep, from_ns, to_ns)
                                           : (struct stretch){from_ns, to_ns};
}

#define FOR_RECORDED(part, from, to)                                                               \
    for (struct stretch part = first_recorded(sweep, from, to, is_near_span);                      \
         (part).from_ns < (part).to_ns;                                                            \
         (part) = first_recorded(sweep, (part).to_ns, to, is_near_span))

SPECIALISED struct row_ref *owner_of(struct sweep *sweep, struct row_ref *row)
{
    if (!row || !row_is_paused(row))
        return row;
    return busy_row_of_unrecorded(&sweep->unrecorded, sweep->utilisation.api,
                                  sweep->utilisation.ordinal);
}

/* NULL, with the loss counted, if there is no room. */
SPECIALISED struct cct_row *row_of(struct sweep *sweep, struct row_ref *row,
                                   struct row_ref *preceding)
{
    row = owner_of(sweep, row);
    return row ? busy_row(row, owner_of(sweep, preceding)) : NULL;
}

/* Gives the row that it was charged to, or NULL. */
SPECIALISED struct cct_row *charge_gap(struct sweep *sweep, const struct busy_work work,
                                       bool is_near_span)
{
    struct cct_row *row = NULL;
    FOR_RECORDED(gap, sweep->last_end_ns, work.start_ns)
    {
        bool is_first_part = !row;
        row = row ? row : row_of(sweep, work.row, sweep->last_row);
        if (!row)
            break;
        uint64_t called_ns = MAX(MIN(work.call_ns, gap.to_ns), gap.from_ns);
        cct_add_unshared(&row->slots[CCT_SLOT_GAPS], is_first_part);
        cct_add_unshared(&row->slots[CCT_SLOT_IDLE_NS], (int64_t)(gap.to_ns - gap.from_ns));
        cct_add_unshared(&row->slots[CCT_SLOT_HOST_LATE_NS], (int64_t)(called_ns - gap.from_ns));
        if (!is_near_span)
            break;
        cct_add_unshared(&row->slots[CCT_SLOT_IDLE_COMPILE_NS],
                         (int64_t)host_span_overlap(SPAN_COMPILE, gap.from_ns + sweep->lag_ns,
                                                    called_ns + sweep->lag_ns));
        /* Next to a pause, no busy time shows that the gap is no start-up or tail. */
        utilisation_add(&sweep->utilisation, gap.from_ns, gap.from_ns);
        utilisation_add(&sweep->utilisation, gap.to_ns, gap.to_ns);
    }
    return row;
}

__attribute__((cold)) static void note_startup(struct sweep *sweep, uint64_t first_ns)
{
    uint64_t end_ns = first_ns + sweep->lag_ns;
    for (struct stretch free = host_span_next_free(SPAN_PAUSE, 0); free.from_ns < end_ns;
         free = host_span_next_free(SPAN_PAUSE, MIN(free.to_ns, end_ns)))
        sweep->utilisation.startup_compile_ns +=
            host_span_overlap(SPAN_COMPILE, free.from_ns, MIN(free.to_ns, end_ns));
}

SPECIALISED void charge(struct sweep *sweep, const struct busy_work work, bool is_near_span)
{
    if (work.start_ns < sweep->busy_since_ns)
        process_lose(CCT_LOSS_LATE_RECORDS, 1);
    if (work.end_ns <= sweep->last_end_ns)
        return;
    struct cct_row *row = NULL;
    if (work.start_ns > sweep->last_end_ns) {
        sweep->busy_since_ns = work.start_ns;
        if (sweep->last_row)
            row = charge_gap(sweep, work, is_near_span);
        else
            note_startup(sweep, work.start_ns);
    }
    FOR_RECORDED(busy, MAX(work.start_ns, sweep->last_end_ns), work.end_ns)
    {
        row = row ? row : row_of(sweep, work.row, NULL);
        if (row)
            cct_add_unshared(&row->slots[CCT_SLOT_BUSY_NS], (int64_t)(busy.to_ns - busy.from_ns));
        utilisation_add(&sweep->utilisation, busy.from_ns, busy.to_ns);
    }
    if (row)
        row_changed(row, CCT_BY_SWEEP);
    sweep->last_row = work.row;
    sweep->last_end_ns = work.end_ns;
}

__attribute__((noinline)) static void charge_near_span(struct sweep *sweep,
                                                       const struct busy_work *work)
{
    charge(sweep, *work, true);
}

/* The work has ended, so a span that begins during this call cannot touch it. */
void sweep_until(struct sweep *sweep, struct pending *pending, uint64_t settled_ns)
{
    uint64_t latest_span_ns = host_span_latest_ns();
    for (const struct busy_work *work; (work = pending_take(pending, settled_ns));) {
        if (!sweep->last_row || sweep->last_end_ns + sweep->lag_ns < latest_span_ns)
            charge_near_span(sweep, work);
        else
            charge(sweep, *work, false);
    }
}

void sweep_earliest(struct sweep *sweep, struct pending *pending)
{
    charge_near_span(sweep, pending_take(pending, UINT64_MAX));
}
