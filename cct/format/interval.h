/* How the words of a timeline's record are packed, so that a call and its device work share one. */
#ifndef CCT_FORMAT_INTERVAL_H
#define CCT_FORMAT_INTERVAL_H

#include "cct/format/format.h"

#include <stdbool.h>

enum cct_interval_kind {
    /* Reserved by a thread, and not yet written. */
    CCT_INTERVAL_UNUSED,
    CCT_INTERVAL_CALL,
    /* Device work that has no place in its call's record. */
    CCT_INTERVAL_WORK,
    CCT_INTERVAL_PUSHED,
    CCT_INTERVAL_STARTED,
    CCT_INTERVAL_MARK,
};

enum {
    CCT_TIME_BITS = 56,
    CCT_DEVICE_NS_BITS = 48,
    /* The last of each also stands for all later ones. */
    CCT_LAST_DEVICE = 0xFF,
    CCT_LAST_STREAM = 0xFFFF,
    CCT_COARSE_SHIFT = 20,
};

#define CCT_TIME_MASK ((UINT64_C(1) << CCT_TIME_BITS) - 1)
#define CCT_TIME_SIGN (UINT64_C(1) << (CCT_TIME_BITS - 1))
#define CCT_DEVICE_NS_MASK ((UINT64_C(1) << CCT_DEVICE_NS_BITS) - 1)
#define CCT_COARSE (UINT32_C(1) << 31U)

/* A stamp is a byte over a time since the profile's start. The first call begins before that. */
static inline uint64_t cct_stamp(uint32_t tag, int64_t time)
{
    return (uint64_t)tag << CCT_TIME_BITS | ((uint64_t)time & CCT_TIME_MASK);
}

static inline uint32_t cct_stamp_tag(uint64_t stamp)
{
    return (uint32_t)(stamp >> CCT_TIME_BITS);
}

static inline int64_t cct_stamp_time(uint64_t stamp)
{
    return (int64_t)((stamp & CCT_TIME_MASK) ^ CCT_TIME_SIGN) - (int64_t)CCT_TIME_SIGN;
}

static inline bool cct_time_fits(int64_t time)
{
    return cct_stamp_time(cct_stamp(0, time)) == time;
}

/* A call's length is exact up to 2 seconds, and then counts steps of about a millisecond. */
static inline uint32_t cct_pack_call_ns(uint64_t ns)
{
    uint64_t steps = ns >> CCT_COARSE_SHIFT;
    if (ns < CCT_COARSE)
        return (uint32_t)ns;
    return steps < CCT_COARSE ? CCT_COARSE | (uint32_t)steps : UINT32_MAX;
}

static inline uint64_t cct_call_ns(uint32_t packed)
{
    return packed & CCT_COARSE ? (uint64_t)(packed - CCT_COARSE) << CCT_COARSE_SHIFT : packed;
}

/* An ending is a stream over one more than the device's time, so that 0 there means "not yet". */
static inline uint64_t cct_ending(uint32_t stream, uint64_t ns_plus_one)
{
    return (uint64_t)stream << CCT_DEVICE_NS_BITS | ns_plus_one;
}

static inline uint32_t cct_ending_stream(uint64_t ending)
{
    return (uint32_t)(ending >> CCT_DEVICE_NS_BITS);
}

static inline bool cct_has_ended(uint64_t ending)
{
    return ending & CCT_DEVICE_NS_MASK;
}

static inline uint64_t cct_ending_ns(uint64_t ending)
{
    return (ending & CCT_DEVICE_NS_MASK) - 1;
}

#endif
