/* A ring of the latest spans, each with the sum of those before it. */
#include "lib/runtime/busy/host_spans.h"

#include "cct/base/clock.h"
#include "lib/runtime/os/fork_gate.h"

#include <sys/param.h>

enum {
    /* Gaps are charged within about a second, and what is older than this many is forgotten. */
    KEPT_SPANS = 1 << 14
};

struct span {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t earlier_ns;
};

static struct spans {
    uint64_t count;
    uint64_t total_ns;
    uint32_t open;
    struct span ring[KEPT_SPANS];
} all[SPAN_KINDS];

static struct cct_lock lock;

_Atomic uint64_t host_span_latest_ns[SPAN_KINDS];

void host_span_begin(enum host_span kind)
{
    struct spans *spans = &all[kind];
    gated_lock(&lock);
    if (spans->open++ == 0) {
        spans->ring[spans->count++ % KEPT_SPANS] =
            (struct span){cct_now_ns(), UINT64_MAX, spans->total_ns};
        host_span_latest_ns[kind] = UINT64_MAX;
    }
    gated_unlock(&lock);
}

void host_span_end(enum host_span kind)
{
    struct spans *spans = &all[kind];
    gated_lock(&lock);
    if (spans->open > 0 && --spans->open == 0) {
        struct span *span = &spans->ring[(spans->count - 1) % KEPT_SPANS];
        host_span_latest_ns[kind] = span->end_ns = cct_now_ns();
        spans->total_ns += span->end_ns - span->start_ns;
    }
    gated_unlock(&lock);
}

static uint64_t total_until(const struct spans *spans, uint64_t ns)
{
    uint64_t low = spans->count - MIN(spans->count, KEPT_SPANS);
    for (uint64_t high = spans->count; high - low > 1;) {
        uint64_t middle = low + (high - low) / 2;
        *(spans->ring[middle % KEPT_SPANS].start_ns <= ns ? &low : &high) = middle;
    }
    const struct span *span = &spans->ring[low % KEPT_SPANS];
    return span->earlier_ns + MIN(MAX(ns, span->start_ns), span->end_ns) - span->start_ns;
}

uint64_t host_span_search(enum host_span kind, uint64_t from_ns, uint64_t to_ns)
{
    gated_lock(&lock);
    uint64_t ns = total_until(&all[kind], to_ns) - total_until(&all[kind], from_ns);
    gated_unlock(&lock);
    return ns;
}
