/* Finds the functions that ran between two frames, and left none because they ended in a jump. */
#ifndef ANALYSIS_SYMBOLS_TAIL_CALLS_H
#define ANALYSIS_SYMBOLS_TAIL_CALLS_H

#include "lib/analysis/symbols/call_sites.h"

enum {
    MAX_TAIL_CALLS = CCT_MAX_TAIL_CALLS
};

/* Fills `found`, outermost first, as far as the debug information proves; returns their number. */
uint32_t tail_calls_between(struct call_sites *calls, cct_frame caller, struct callee callee,
                            struct tail_caller found[MAX_TAIL_CALLS]);

#endif
