/* A ring of the latest spans, each with the sum of those before it. */
#include "lib/runtime/busy/host_spans.h"

#include "cct/base/clock.h"
#include "lib/runtime/os/fork_gate.h"

#include <stdatomic.h>
#include <sys/param.h>

enum {
    /* Gaps are charged within about a second. Readers leave the older half to be overwritten. */
    KEPT_SPANS = 1 << 15
};

struct span {
    _Atomic uint64_t start_ns;
    _Atomic uint64_t end_ns;
    _Atomic uint64_t earlier_ns;
};

/* A signal handler may pause, so readers take no lock, and the kinds do not share one. */
static struct spans {
    struct cct_lock lock;
    _Atomic uint64_t count;
    _Atomic uint64_t latest_ns;
    uint64_t total_ns;
    uint32_t open;
    struct span ring[KEPT_SPANS];
} all[SPAN_KINDS];

uint64_t host_span_latest_ns(void)
{
    uint64_t compile_ns = all[SPAN_COMPILE].latest_ns;
    uint64_t pause_ns = all[SPAN_PAUSE].latest_ns;
    return MAX(compile_ns, pause_ns);
}

void host_span_begin(enum host_span kind, uint64_t now_ns)
{
    struct spans *spans = &all[kind];
    gated_lock(&spans->lock);
    if (spans->open++ == 0) {
        struct span *span = &spans->ring[spans->count % KEPT_SPANS];
        span->start_ns = MAX(now_ns, spans->latest_ns);
        span->end_ns = UINT64_MAX;
        span->earlier_ns = spans->total_ns;
        spans->count++;
        spans->latest_ns = UINT64_MAX;
    }
    gated_unlock(&spans->lock);
}

static void end(enum host_span kind, uint64_t now_ns)
{
    struct spans *spans = &all[kind];
    if (spans->open > 0 && --spans->open == 0) {
        struct span *span = &spans->ring[(spans->count - 1) % KEPT_SPANS];
        spans->latest_ns = span->end_ns = MAX(now_ns, span->start_ns);
        spans->total_ns += span->end_ns - span->start_ns;
    }
}

void host_span_end(enum host_span kind, uint64_t now_ns)
{
    gated_lock(&all[kind].lock);
    end(kind, now_ns);
    gated_unlock(&all[kind].lock);
}

/* The threads that were compiling are not there. */
static void end_compiles(void)
{
    while (all[SPAN_COMPILE].open > 0)
        end(SPAN_COMPILE, cct_now_ns());
}

IN_FORKED_CHILD(end_compiles)

/* The number of the last span that began by then, or else of the oldest. */
static uint64_t last_begun(const struct spans *spans, uint64_t ns)
{
    uint64_t high = spans->count;
    uint64_t low = high - MIN(high, KEPT_SPANS / 2);
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *(spans->ring[middle % KEPT_SPANS].start_ns <= ns ? &low : &high) = middle;
    }
    return low;
}

static uint64_t total_until(const struct spans *spans, uint64_t ns)
{
    const struct span *span = &spans->ring[last_begun(spans, ns) % KEPT_SPANS];
    return span->earlier_ns + MIN(MAX(ns, span->start_ns), span->end_ns) - span->start_ns;
}

uint64_t host_span_overlap(enum host_span kind, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t before_ns = total_until(&all[kind], from_ns);
    uint64_t after_ns = total_until(&all[kind], to_ns);
    return MIN(after_ns - MIN(before_ns, after_ns), to_ns - from_ns);
}

struct stretch host_span_next_free(enum host_span kind, uint64_t from_ns)
{
    const struct spans *spans = &all[kind];
    struct stretch free = {from_ns, UINT64_MAX};
    for (uint64_t i = last_begun(spans, from_ns); i < spans->count; i++) {
        const struct span *span = &spans->ring[i % KEPT_SPANS];
        if (span->start_ns > free.from_ns) {
            free.to_ns = span->start_ns;
            break;
        }
        free.from_ns = MAX(free.from_ns, span->end_ns);
    }
    return free;
}
