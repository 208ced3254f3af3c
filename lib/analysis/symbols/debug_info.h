/* What a module's DWARF says about an address: its function, what was inlined there, and lines. */
#ifndef ANALYSIS_SYMBOLS_DEBUG_INFO_H
#define ANALYSIS_SYMBOLS_DEBUG_INFO_H

#include "lib/analysis/run/known_names.h"
#include "lib/analysis/util/spans.h"
#include "lib/analysis/util/string_pool.h"

#include <elfutils/libdw.h>

enum {
    MAX_INLINE_DEPTH = CCT_MAX_INLINED,
    MAX_NESTING = 256,
};

struct debug_unit {
    Dwarf_Die die;
    /* Under split DWARF the functions are in another file; otherwise the same as `die`. */
    Dwarf_Die contents;
    struct spans functions;
};

struct debug_name {
    const void *die;
    const char *name;
};

struct debug_info {
    Dwarf *dwarf;
    struct string_pool *strings;
    TABLE_OF(struct debug_unit) units;
    struct spans unit_spans;
    TABLE_OF(struct debug_name) function_names;
};

/* False when memory is short. Close it either way. */
bool debug_info_open(struct debug_info *info, Dwarf *dwarf, struct string_pool *strings);
void debug_info_close(struct debug_info *info);

/* Fills `frames`, outermost first, and returns at least 1. A function may be NULL. */
uint32_t debug_info_frames(struct debug_info *info, uint64_t address,
                           struct source_frame frames[MAX_INLINE_DEPTH]);

/* The function whose code holds `address`, whatever was inlined there. */
bool debug_info_function(struct debug_info *info, uint64_t address, Dwarf_Die *function);

/* As debug_function_name, and remembered. */
const char *debug_info_name(struct debug_info *info, Dwarf_Die *die);

/* An address in a function's own code; 0 for an entry that is only declared or abstract. */
uint64_t debug_info_code(Dwarf_Die *function);

/* The same for the one copy of an abstract function in the unit around `near`; else 0. */
uint64_t debug_info_only_instance(struct debug_info *info, uint64_t near, Dwarf_Die *function);

#endif
