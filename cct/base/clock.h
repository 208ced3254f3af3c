/* Clock readings in nanoseconds. */
#ifndef CCT_BASE_CLOCK_H
#define CCT_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define CCT_NS_PER_SECOND INT64_C(1000000000)
#define CCT_NS_PER_MS INT64_C(1000000)

static inline int64_t cct_timespec_ns(struct timespec time)
{
    return time.tv_sec * CCT_NS_PER_SECOND + time.tv_nsec;
}

static inline struct timespec cct_ns_timespec(int64_t ns)
{
    return (struct timespec){ns / CCT_NS_PER_SECOND, ns % CCT_NS_PER_SECOND};
}

static inline void cct_sleep_ns(int64_t ns)
{
    struct timespec pause = cct_ns_timespec(ns);
    nanosleep(&pause, NULL);
}

static inline uint64_t cct_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)cct_timespec_ns(now);
}

static inline uint64_t cct_now_ns(void)
{
    return cct_clock_ns(CLOCK_MONOTONIC);
}

#endif
