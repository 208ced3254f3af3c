/* Each buffer costs a little, so the limit grows while buffers fill quickly. Races only blur it. */
#include "lib/source/cupti/buffer_limit.h"

#define QUICK_FILL_NS CCT_NS_PER_MS

enum {
    MOST_RECORDS = 256
};

_Atomic uint32_t buffer_limit_ceiling;
static _Atomic uint32_t limit = 1;
static _Atomic uint64_t last_request_ns;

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
    uint64_t fill_ns = now > before ? now - before : 0;
    uint32_t next = limit;
    /* By ones, since a queue takes about a thousand launches at once however long they run. */
    if (fill_ns < QUICK_FILL_NS && next < MOST_RECORDS)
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
