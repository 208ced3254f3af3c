/*
 * How many records each of CUPTI's buffers may hold. CUPTI withholds a buffer until its last record
 * has finished, so on a busy device that must not be more than a moment's work. Safe on any thread.
 */
#ifndef SOURCE_CUPTI_BUFFER_LIMIT_H
#define SOURCE_CUPTI_BUFFER_LIMIT_H

#include "cct/base/clock.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define BUFFER_SPAN_NS (250 * CCT_NS_PER_MS)
/* With more work queued than this, the host is far ahead of the device. */
#define SHORT_QUEUE_NS CCT_NS_PER_MS

/* The greater of the limits of the newest buffer and of the next. */
extern _Atomic uint32_t buffer_limit_ceiling;

/* The limit for a new buffer. */
uint32_t buffer_limit_next(void);

/* What a buffer's timed records say, on the monotonic clock. */
struct buffer_work {
    uint64_t first_start_ns;
    uint64_t total_ns;
    uint32_t count;
};

/* Call when a buffer goes to CUPTI, and when it has come back. */
void buffer_limit_lend(const void *buffer);
void buffer_limit_learn(const void *buffer, uint64_t lent_ns, const struct buffer_work *work);

bool buffer_limit_newest_is_out(void);

/* Whether work of this mean length is too long for the limits. */
static inline bool buffer_limit_is_exceeded(uint64_t total_ns, uint64_t count)
{
    uint32_t ceiling = atomic_load_explicit(&buffer_limit_ceiling, memory_order_relaxed);
    return ceiling > 1 && total_ns * ceiling > count * BUFFER_SPAN_NS;
}

/* Fits the limit to work of this length. True if the newest buffer would hold far too much of it.
 */
bool buffer_limit_lower(uint64_t work_ns);

#endif
