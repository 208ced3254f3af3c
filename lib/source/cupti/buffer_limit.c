/*
 * Each buffer costs the host a little. That matters while the device waits for the host, so then
 * the limit grows; a flush can then close a buffer at any moment, since all its work has finished.
 * While the host is far ahead, the cost is hidden and the limit is small. Races only blur it.
 */
#include "lib/source/cupti/buffer_limit.h"

#include <stddef.h>

#define QUICK_FILL_NS CCT_NS_PER_MS
/* Work that hides the cost of a buffer. */
#define COVERING_WORK_NS 20000

enum {
    MOST_RECORDS = 256
};

/* The driver's own early work stays in its buffer, so that thread 0 is one of the program's. */
_Atomic uint32_t buffer_limit_ceiling = MOST_RECORDS;
static _Atomic uint32_t limit = MOST_RECORDS;
static _Atomic uint64_t last_request_ns;
static _Atomic uint64_t ahead_until_ns;
static const void *_Atomic newest;

void buffer_limit_lend(const void *buffer)
{
    newest = buffer;
}

/* A buffer is asked for when its first work is submitted, so its start shows the queue's length. */
void buffer_limit_learn(const void *buffer, uint64_t lent_ns, const struct buffer_work *work)
{
    atomic_compare_exchange_strong(&newest, &(const void *){buffer}, NULL);
    if (!lent_ns || !work->total_ns || work->first_start_ns < lent_ns + SHORT_QUEUE_NS)
        return;
    uint64_t covering = 1 + (uint64_t)(COVERING_WORK_NS - 1) * work->count / work->total_ns;
    if (covering < limit)
        limit = (uint32_t)covering;
    uint64_t queue_ns = work->first_start_ns - lent_ns;
    ahead_until_ns = cct_now_ns() + (queue_ns < BUFFER_SPAN_NS ? queue_ns : BUFFER_SPAN_NS);
}

bool buffer_limit_newest_is_out(void)
{
    return newest != NULL;
}

static uint32_t fitting(uint64_t records, uint64_t ns)
{
    uint64_t fit = ns > 0 ? records * BUFFER_SPAN_NS / ns : MOST_RECORDS;
    if (fit == 0)
        return 1;
    return fit < MOST_RECORDS ? (uint32_t)fit : MOST_RECORDS;
}

uint32_t buffer_limit_next(void)
{
    uint64_t now = cct_now_ns();
    uint64_t before = atomic_exchange(&last_request_ns, now);
    uint64_t fill_ns = before && now > before ? now - before : 0;
    uint32_t next = limit;
    /* By ones, since a queue takes about a thousand launches at once however long they run. */
    if (fill_ns < QUICK_FILL_NS && next < MOST_RECORDS && now > ahead_until_ns)
        next++;
    else if (fill_ns > BUFFER_SPAN_NS)
        next = fitting(next, fill_ns);
    limit = next;
    buffer_limit_ceiling = next;
    return next;
}

bool buffer_limit_lower(uint64_t work_ns)
{
    uint32_t fit = fitting(1, work_ns);
    if (fit < limit)
        limit = fit;
    return atomic_exchange(&buffer_limit_ceiling, limit) > 2 * fit;
}
