/* When the process was lately compiling, and when it was paused. Safe on any thread. */
#ifndef RUNTIME_BUSY_HOST_SPANS_H
#define RUNTIME_BUSY_HOST_SPANS_H

#include <stdint.h>

enum host_span {
    SPAN_COMPILE,
    SPAN_PAUSE,
    SPAN_KINDS,
};

/* They nest, also across threads, and overlap counts once. Neither needs the profile to be open. */
void host_span_begin(enum host_span kind, uint64_t now_ns);
void host_span_end(enum host_span kind, uint64_t now_ns);

/* The end of the latest span of any kind; UINT64_MAX while one is open. */
uint64_t host_span_latest_ns(void);

/* How much of that time lay in such spans. */
uint64_t host_span_overlap(enum host_span kind, uint64_t from_ns, uint64_t to_ns);

struct stretch {
    uint64_t from_ns;
    uint64_t to_ns;
};

/* The first stretch from then on that lies in no such span. UINT64_MAX stands for never. */
struct stretch host_span_next_free(enum host_span kind, uint64_t from_ns);

#endif
