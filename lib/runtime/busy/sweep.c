/* Only what lies between pauses counts, whether or not its call was made there. */
#include "lib/runtime/busy/sweep.h"

#include "lib/runtime/process/process.h"

#include <sys/param.h>

__attribute__((noinline)) static struct stretch between_pauses(const struct sweep *sweep,
                                                               uint64_t from_ns, uint64_t to_ns)
{
    struct stretch free = host_span_next_free(SPAN_PAUSE, from_ns + sweep->lag_ns);
    uint64_t host_to_ns = to_ns + sweep->lag_ns;
    return (struct stretch){MIN(free.from_ns, host_to_ns) - sweep->lag_ns,
                            MIN(free.to_ns, host_to_ns) - sweep->lag_ns};
}

/* The first part of that time that was recorded. It is empty if there is none. */
static inline struct stretch first_recorded(const struct sweep *sweep, uint64_t from_ns,
                                            uint64_t to_ns)
{
    if (from_ns < to_ns && host_span_is_after(SPAN_PAUSE, from_ns + sweep->lag_ns))
        return between_pauses(sweep, from_ns, to_ns);
    return (struct stretch){from_ns, to_ns};
}

#define FOR_RECORDED(part, sweep, from, to)                                                        \
    for (struct stretch part = first_recorded(sweep, from, to); (part).from_ns < (part).to_ns;     \
         (part) = first_recorded(sweep, (part).to_ns, to))

static inline uint64_t compiling_in(const struct sweep *sweep, uint64_t from_ns, uint64_t to_ns)
{
    if (!host_span_is_after(SPAN_COMPILE, from_ns + sweep->lag_ns))
        return 0;
    return host_span_overlap(SPAN_COMPILE, from_ns + sweep->lag_ns, to_ns + sweep->lag_ns);
}

static inline struct row_ref *owner_of(struct sweep *sweep, struct row_ref *row)
{
    if (!row || !row_is_paused(row))
        return row;
    return busy_row_of_unrecorded(&sweep->unrecorded, sweep->utilisation.api,
                                  sweep->utilisation.ordinal);
}

/* NULL, with the loss counted, if there is no room. */
static inline struct cct_row *row_of(struct sweep *sweep, struct row_ref *row,
                                     struct row_ref *preceding)
{
    row = owner_of(sweep, row);
    return row ? busy_row(row, owner_of(sweep, preceding)) : NULL;
}

static void charge_gap(struct sweep *sweep, const struct busy_work *work)
{
    struct cct_row *row = NULL;
    FOR_RECORDED(gap, sweep, sweep->last_end_ns, work->start_ns)
    {
        bool is_first_part = !row;
        row = row ? row : row_of(sweep, work->row, sweep->last_row);
        if (!row)
            return;
        cct_add_unshared(&row->slots[CCT_SLOT_GAPS], is_first_part);
        cct_add_unshared(&row->slots[CCT_SLOT_IDLE_NS], (int64_t)(gap.to_ns - gap.from_ns));
        uint64_t called_ns = MIN(work->call_ns, gap.to_ns);
        if (called_ns > gap.from_ns) {
            cct_add_unshared(&row->slots[CCT_SLOT_HOST_LATE_NS],
                             (int64_t)(called_ns - gap.from_ns));
            cct_add_unshared(&row->slots[CCT_SLOT_IDLE_COMPILE_NS],
                             (int64_t)compiling_in(sweep, gap.from_ns, called_ns));
        }
        /* Next to a pause no busy time shows where the gap lies, and that it is no start-up or
         * tail. */
        if (gap.from_ns != sweep->last_end_ns || gap.to_ns != work->start_ns) {
            utilisation_add(&sweep->utilisation, gap.from_ns, gap.from_ns);
            utilisation_add(&sweep->utilisation, gap.to_ns, gap.to_ns);
        }
    }
}

__attribute__((cold)) static void note_startup(struct sweep *sweep, uint64_t first_ns)
{
    uint64_t end_ns = first_ns + sweep->lag_ns;
    for (struct stretch free = host_span_next_free(SPAN_PAUSE, 0); free.from_ns < end_ns;
         free = host_span_next_free(SPAN_PAUSE, MIN(free.to_ns, end_ns)))
        sweep->utilisation.startup_compile_ns +=
            host_span_overlap(SPAN_COMPILE, free.from_ns, MIN(free.to_ns, end_ns));
}

void sweep_charge(struct sweep *sweep, const struct busy_work *work)
{
    if (work->start_ns < sweep->busy_since_ns)
        process_lose(CCT_LOSS_LATE_RECORDS, 1);
    if (work->end_ns <= sweep->last_end_ns)
        return;
    if (work->start_ns > sweep->last_end_ns) {
        sweep->busy_since_ns = work->start_ns;
        if (sweep->last_row)
            charge_gap(sweep, work);
        else
            note_startup(sweep, work->start_ns);
    }
    FOR_RECORDED(busy, sweep, MAX(work->start_ns, sweep->last_end_ns), work->end_ns)
    {
        struct cct_row *row = row_of(sweep, work->row, NULL);
        if (row)
            cct_add_unshared(&row->slots[CCT_SLOT_BUSY_NS], (int64_t)(busy.to_ns - busy.from_ns));
        utilisation_add(&sweep->utilisation, busy.from_ns, busy.to_ns);
    }
    sweep->last_row = work->row;
    sweep->last_end_ns = work->end_ns;
}
