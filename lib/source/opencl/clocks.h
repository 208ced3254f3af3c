/* A device's clock beside the host's. */
#ifndef SOURCE_OPENCL_CLOCKS_H
#define SOURCE_OPENCL_CLOCKS_H

#include <stdint.h>

/* Each is to be added to a device's times, modulo 2^64. */
struct clock_offsets {
    /* That of the device's first command. It never changes, so gaps are as the device timed them.
     */
    uint64_t fixed;
    /* What gives the host's time now, however far the clocks have drifted apart. */
    uint64_t present;
};

/*
 * Learns from a command that has just ended. Its call lay between the first two times, which are
 * the host's; the others are the device's.
 */
struct clock_offsets clocks_compare(uint32_t device, uint64_t entered_ns, uint64_t returned_ns,
                                    uint64_t queued, uint64_t end);

#endif
