/* A command is queued during its call, and has ended by now. */
#include "lib/source/opencl/clocks.h"

#include "cct/base/clock.h"
#include "cct/format/interval.h"

#include <stdatomic.h>

static struct {
    /* 0 until it is known. */
    _Atomic uint64_t fixed;
    _Atomic uint64_t present;
} offsets[CCT_LAST_DEVICE + 1];

/* The present offset is kept while it agrees with both facts, so commands keep their distances. */
struct clock_offsets clocks_compare(uint32_t device, uint64_t entered_ns, uint64_t returned_ns,
                                    uint64_t queued, uint64_t end)
{
    uint64_t present = offsets[device].present;
    if (queued + present - entered_ns > returned_ns - entered_ns || end + present > cct_now_ns())
        offsets[device].present = present = entered_ns - queued;
    if (!offsets[device].fixed)
        atomic_compare_exchange_strong(&offsets[device].fixed, &(uint64_t){0}, present | 1U);
    return (struct clock_offsets){offsets[device].fixed, present};
}
