/* How to get from a frame to its caller, for the few kinds of frame that compilers emit. */
#ifndef RUNTIME_CAPTURE_FRAME_RULE_H
#define RUNTIME_CAPTURE_FRAME_RULE_H

#include "lib/runtime/capture/eh_frame.h"
#include "lib/runtime/capture/machine.h"

#include <stdint.h>

/* The canonical frame address (CFA) is the caller's stack pointer. */
enum frame_base {
    /* Anything else: missing tables, another register. Left to libunwind. */
    FRAME_UNUSUAL,
    /* CFA = stack pointer + cfa_offset. */
    FRAME_FROM_SP,
    /* CFA = frame pointer + cfa_offset. */
    FRAME_FROM_FP,
    /* CFA is stored at frame pointer + cfa_offset: gcc's frames that are realigned and resized. */
    FRAME_REALIGNED,
    /* The kernel has made it for a signal handler, and it holds the interrupted registers. */
    FRAME_SIGNAL,
    /* There is no caller. */
    FRAME_OUTERMOST,
};

struct frame_rule {
    int32_t cfa_offset;
    /*
     * Where the caller's frame pointer is saved: from the CFA, with 0 for "still in its register",
     * or in a realigned frame from the frame pointer.
     */
    int32_t fp_offset;
    /* The same for the return address. Only an interrupted frame may have that in a register. */
    int32_t return_offset;
    uint8_t base;
    /* The function signs its return address, which libunwind may not expect. */
    bool is_signed;
};

#define NO_FRAME_RULE ((struct frame_rule){.base = FRAME_UNUSUAL})

struct frame_rule frame_rule_at(const struct unwind_table *table, uintptr_t address);

#endif
