/* Finds the functions that ran between two frames, and left none because they ended in a jump. */
#ifndef ANALYSIS_TAIL_CALLS_H
#define ANALYSIS_TAIL_CALLS_H

#include "lib/analysis/call_sites.h"

enum {
    MAX_TAIL_CALLS = 16
};

/* What came next in a stored path: a frame, or else the GPU call `api`. */
struct callee {
    cct_frame frame;
    const char *api;
};

struct tail_caller {
    const char *function;
    /* NULL if only the function's name is known. */
    const char *module;
    /* The frame that its jump would have left as a call, or 0 if it is not known which it took. */
    cct_frame jump;
};

/* Fills `found`, outermost first, as far as the debug information proves; returns their number. */
uint32_t tail_calls_between(struct call_sites *calls, cct_frame caller, struct callee callee,
                            struct tail_caller found[MAX_TAIL_CALLS]);

#endif
