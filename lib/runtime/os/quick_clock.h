/*
 * The monotonic clock, for a thread that reads it every few microseconds. Between true readings it
 * is worked out from the processor's counter, which costs a third as much and stalls nothing.
 */
#ifndef RUNTIME_OS_QUICK_CLOCK_H
#define RUNTIME_OS_QUICK_CLOCK_H

#include "cct/base/hot.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    /* A true reading serves so long. A clock that NTP steers at its limit drifts 50 ns in that. */
    QUICK_CLOCK_SPAN_NS = 100000,
    QUICK_CLOCK_RATE_BITS = 32,
};

struct clock_reading {
    uint64_t ticks;
    uint64_t ns;
};

/* One thread's. Zeroed, it has had no reading. */
struct quick_clock {
    struct clock_reading latest;
    /* QUICK_CLOCK_SPAN_NS in ticks; 0 while the rate is not known. */
    uint64_t span;
    /* Nanoseconds for each tick, in fixed point; or 0. */
    uint64_t rate;
    /* What the last period has given for that, and where the present one began. */
    uint64_t last_rate;
    struct clock_reading rate_start;
    /* A true reading may fall just behind the last that was worked out. */
    uint64_t last_ns;
};

/*
 * From now on clocks use the counter, if the kernel does. That vouches for its being steady, and
 * the same on every core.
 */
void quick_clock_start(void);

uint64_t quick_clock_read_truly(struct quick_clock *clock);

static inline uint64_t counter_ticks(void)
{
    uint64_t ticks = 0;
#if defined(__x86_64__)
    ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return ticks;
}

/* Never less than before. */
HOT uint64_t quick_clock_ns(struct quick_clock *clock)
{
    uint64_t ticks = clock->span ? counter_ticks() - clock->latest.ticks : 0;
    uint64_t ns = likely(ticks < clock->span)
                      ? clock->latest.ns + (ticks * clock->rate >> QUICK_CLOCK_RATE_BITS)
                      : quick_clock_read_truly(clock);
    return clock->last_ns = ns > clock->last_ns ? ns : clock->last_ns;
}

#endif
