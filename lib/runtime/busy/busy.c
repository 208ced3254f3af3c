/* Sweeps each device's operations in the order of their starts. */
#include "lib/runtime/busy/busy.h"

#include "lib/runtime/busy/busy_rows.h"
#include "lib/runtime/busy/host_spans.h"
#include "lib/runtime/busy/pending.h"
#include "lib/runtime/busy/utilisation.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/process_local.h"

#include <sys/param.h>

struct sweep {
    struct utilisation utilisation;
    /* Of the operations that have been charged, the one that ended last. It has no row at first. */
    struct busy_work last;
    /* The device has had no gap from then until that end. */
    uint64_t busy_since_ns;
    /* What leads from its times to those of the host's spans. */
    uint64_t lag_ns;
    struct pending pending;
};

struct sweeps {
    struct cct_lock lock;
    struct sweep *of[CCT_OPENCL + 1][CCT_MAX_DEVICES];
    /* One more than the greatest ordinal. */
    uint32_t count[CCT_OPENCL + 1];
};

PROCESS_LOCAL(struct sweeps, sweeps)

/* What the device did during a pause is not known, so a gap around one is left out. */
static bool ends_gap(const struct sweep *sweep, const struct busy_work *work)
{
    const struct busy_work *last = &sweep->last;
    if (!last->row || work->start_ns <= last->end_ns)
        return false;
    uint64_t one = last->call_ns ? last->call_ns : last->start_ns;
    uint64_t other = work->call_ns ? work->call_ns : work->start_ns;
    return host_span_overlap(SPAN_PAUSE, MIN(one, other) + sweep->lag_ns,
                             MAX(one, other) + sweep->lag_ns) == 0;
}

static void charge_gap(const struct sweep *sweep, struct cct_row *row, const struct busy_work *work)
{
    uint64_t since_ns = sweep->last.end_ns;
    cct_add_unshared(&row->slots[CCT_SLOT_GAPS], 1);
    cct_add_unshared(&row->slots[CCT_SLOT_IDLE_NS], (int64_t)(work->start_ns - since_ns));
    uint64_t called_ns = MIN(work->call_ns, work->start_ns);
    if (called_ns <= since_ns)
        return;
    cct_add_unshared(&row->slots[CCT_SLOT_HOST_LATE_NS], (int64_t)(called_ns - since_ns));
    cct_add_unshared(&row->slots[CCT_SLOT_IDLE_COMPILE_NS],
                     (int64_t)host_span_overlap(SPAN_COMPILE, since_ns + sweep->lag_ns,
                                                called_ns + sweep->lag_ns));
}

/* Time in which operations overlap goes to the one that started first. */
static void charge(struct sweep *sweep, const struct busy_work *work)
{
    const struct busy_work *last = &sweep->last;
    if (work->start_ns < sweep->busy_since_ns)
        process_lose(CCT_LOSS_LATE_RECORDS, 1);
    if (work->end_ns <= last->end_ns)
        return;
    bool has_gap = ends_gap(sweep, work);
    uint64_t from_ns = MAX(work->start_ns, last->end_ns);
    struct cct_row *row = busy_row(work->row, has_gap ? last->row : NULL);
    if (row && has_gap)
        charge_gap(sweep, row, work);
    if (row)
        cct_add_unshared(&row->slots[CCT_SLOT_BUSY_NS], (int64_t)(work->end_ns - from_ns));
    utilisation_add(&sweep->utilisation, from_ns, work->end_ns);
    if (work->start_ns > last->end_ns)
        sweep->busy_since_ns = work->start_ns;
    sweep->last = *work;
}

static void settle_sweep(struct sweep *sweep, uint64_t settled_ns)
{
    for (const struct busy_work *work; (work = pending_take(&sweep->pending, settled_ns));)
        charge(sweep, work);
}

static void settle(enum cct_device_api api, uint64_t settled_ns)
{
    struct sweeps *all = sweeps();
    for (uint32_t ordinal = 0; ordinal < all->count[api]; ordinal++) {
        if (all->of[api][ordinal])
            settle_sweep(all->of[api][ordinal], settled_ns);
    }
}

__attribute__((cold)) static struct sweep *add_sweep(enum cct_device_api api, uint32_t ordinal)
{
    struct sweep *sweep = cct_pages_alloc(sizeof *sweep);
    if (!sweep) {
        process_warn_of_shortage();
        return NULL;
    }
    sweep->utilisation = (struct utilisation){.api = api, .ordinal = ordinal};
    sweeps()->count[api] = MAX(sweeps()->count[api], ordinal + 1);
    return sweeps()->of[api][ordinal] = sweep;
}

/* A full queue gives up its oldest work early. That shows only if a record then comes too late. */
static void add(struct sweep **devices, enum cct_device_api api, const struct busy_work *work)
{
    struct sweep *sweep = NULL;
    if (work->ordinal < CCT_MAX_DEVICES)
        sweep = devices[work->ordinal] ? devices[work->ordinal] : add_sweep(api, work->ordinal);
    if (!sweep) {
        process_lose(CCT_LOSS_DROPPED_RECORDS, 1);
        return;
    }
    pending_add(&sweep->pending, work);
    if (pending_is_full(&sweep->pending))
        charge(sweep, pending_take(&sweep->pending, UINT64_MAX));
}

void busy_add(enum cct_device_api api, const struct busy_work *work, size_t count,
              uint64_t settled_ns)
{
    if (!process_writer())
        return;
    KEEP_ERRNO;
    struct sweeps *all = sweeps();
    cct_lock(&all->lock);
    for (size_t i = 0; i < count; i++) {
        if (!row_is_paused(work[i].row))
            add(all->of[api], api, &work[i]);
    }
    settle(api, settled_ns);
    cct_unlock(&all->lock);
    busy_rows_announce();
}

void busy_settle_device(enum cct_device_api api, uint32_t ordinal, uint64_t settled_ns,
                        uint64_t lag_ns)
{
    if (!process_writer() || ordinal >= CCT_MAX_DEVICES)
        return;
    KEEP_ERRNO;
    cct_lock(&sweeps()->lock);
    struct sweep *sweep = sweeps()->of[api][ordinal];
    if (sweep) {
        sweep->lag_ns = lag_ns;
        settle_sweep(sweep, settled_ns);
    }
    cct_unlock(&sweeps()->lock);
    busy_rows_announce();
}

/* The lock's holder may be the very thread that a signal has stopped. */
void busy_settle_for_good(void)
{
    if (!process_writer())
        return;
    KEEP_ERRNO;
    uint64_t deadline_ns = cct_now_ns() + THREAD_WAIT_NS / 4;
    while (!cct_try_lock(&sweeps()->lock)) {
        if (!nap_before(deadline_ns))
            return;
    }
    settle(CCT_CUDA, UINT64_MAX);
    settle(CCT_OPENCL, UINT64_MAX);
    cct_unlock(&sweeps()->lock);
}
