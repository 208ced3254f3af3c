/* How to get from a frame to its caller, for the few kinds of frame that compilers emit on x86-64.
 */
#ifndef RUNTIME_CAPTURE_FRAME_RULE_H
#define RUNTIME_CAPTURE_FRAME_RULE_H

#include "lib/common/elf/unwinders.h"
#include "lib/runtime/capture/eh_frame.h"

#include <stdint.h>

/* The canonical frame address (CFA) is the caller's stack pointer; the return address is below it.
 */
enum frame_base {
    /* Anything else: a signal frame, missing tables, another register. Left to libunwind. */
    FRAME_UNUSUAL,
    /* CFA = stack pointer + cfa_offset. */
    FRAME_FROM_SP,
    /* CFA = frame pointer + cfa_offset. */
    FRAME_FROM_FP,
    /* CFA is stored at frame pointer + cfa_offset: gcc's frames that are realigned and resized. */
    FRAME_REALIGNED,
    /* There is no caller. */
    FRAME_OUTERMOST,
};

struct frame_rule {
    int32_t cfa_offset;
    /*
     * Where the caller's frame pointer is saved: from the CFA, with 0 for "still in its register",
     * or in a realigned frame from the frame pointer.
     */
    int16_t fp_offset;
    uint8_t base;
};

struct frame_rule frame_rule_at(const struct unwind_table *table, uintptr_t address);

#endif
