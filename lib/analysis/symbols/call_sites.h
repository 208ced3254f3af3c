/* The calls that DWARF lists in optimized functions, and the code that each one goes to. */
#ifndef ANALYSIS_SYMBOLS_CALL_SITES_H
#define ANALYSIS_SYMBOLS_CALL_SITES_H

#include "lib/analysis/symbols/symbols.h"

struct call_site {
    /* The frame that this call leaves, or would leave if it were not a tail call. */
    cct_frame frame;
    /* The function called. Its `addr` is NULL for an indirect call. */
    Dwarf_Die origin;
    /* Its code in the caller's module, or 0, once `is_located`. */
    cct_frame target;
    bool is_located;
    bool is_tail;
};

/* One function's part of `sites`. */
struct function_calls {
    const void *die;
    uint32_t first;
    uint32_t end;
    bool lists_all_tail_calls;
};

struct call_sites {
    struct symbols *symbols;
    TABLE_OF(struct call_site) sites;
    TABLE_OF(struct function_calls) functions;
};

/* Close it whether or not this succeeds. Closing returns false if memory ran short meanwhile. */
bool call_sites_open(struct call_sites *calls, struct symbols *symbols);
bool call_sites_close(struct call_sites *calls);

/* The calls of the function around `frame`; all zero where there is no DWARF. */
struct function_calls call_sites_around(struct call_sites *calls, cct_frame frame);

/* The index of the call that left `frame`, or 0. */
uint32_t call_sites_find(struct call_sites *calls, cct_frame frame);

/* The linker's name for what a site calls, or NULL if the call is indirect. */
const char *call_sites_symbol(struct call_sites *calls, uint32_t site);

/* A frame in the function that a site calls, in its own module or else in `callee`'s; or 0. */
cct_frame call_sites_target(struct call_sites *calls, uint32_t site, cct_frame callee);

/* Which of the twins that have the code at `callee` a site calls; all zero if it is none. */
struct defined_function call_sites_twin(struct call_sites *calls, uint32_t site, cct_frame callee);

#endif
