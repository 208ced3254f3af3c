/* When the process was lately compiling, and when it was paused. Safe on any thread. */
#ifndef RUNTIME_BUSY_HOST_SPANS_H
#define RUNTIME_BUSY_HOST_SPANS_H

#include <stdatomic.h>
#include <stdint.h>

enum host_span {
    SPAN_COMPILE,
    SPAN_PAUSE,
    SPAN_KINDS,
};

/* They nest, also across threads, and overlap counts once. Neither needs the profile to be open. */
void host_span_begin(enum host_span kind);
void host_span_end(enum host_span kind);

/* The end of each kind's latest span; UINT64_MAX while one is open. */
extern _Atomic uint64_t host_span_latest_ns[SPAN_KINDS];

uint64_t host_span_search(enum host_span kind, uint64_t from_ns, uint64_t to_ns);

/* How much of that time lay in such spans. */
static inline uint64_t host_span_overlap(enum host_span kind, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t latest_ns = atomic_load_explicit(&host_span_latest_ns[kind], memory_order_relaxed);
    return from_ns < latest_ns ? host_span_search(kind, from_ns, to_ns) : 0;
}

#endif
