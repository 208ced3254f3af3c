/* Finds the functions that ran between two frames, and left none because they ended in a jump. */
#ifndef ANALYSIS_SYMBOLS_TAIL_CALLS_H
#define ANALYSIS_SYMBOLS_TAIL_CALLS_H

#include "lib/analysis/symbols/call_sites.h"

/* In place of a GPU call: whichever function made a region or a task. */
#define OPENMP_RUNTIME "<omp runtime>"

enum {
    MAX_TAIL_CALLS = CCT_MAX_TAIL_CALLS
};

/* Fills `found`, outermost first, as far as the debug information proves; returns their number. */
uint32_t tail_calls_between(struct call_sites *calls, cct_frame caller, struct callee callee,
                            struct tail_caller found[MAX_TAIL_CALLS]);

/* The same from a function that is known to have started, which is the first if it has jumped. */
uint32_t tail_calls_from(struct call_sites *calls, cct_frame start, struct callee callee,
                         struct tail_caller found[MAX_TAIL_CALLS]);

#endif
