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
    bool lacks_contents;
    /* Why not all of its functions could be listed, or NULL. */
    const char *unread;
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
    /* See debug_info_defines. It is filled on first use. */
    TABLE_OF(struct { const char *symbol; }) defined;
    /* Why some units could not be listed, or NULL. */
    const char *unread;
};

/* False when memory is short. Close it either way. */
bool debug_info_open(struct debug_info *info, Dwarf *dwarf, struct string_pool *strings);
void debug_info_close(struct debug_info *info);

/* Fills `frames`, outermost first, and returns at least 1. A function may be NULL. */
uint32_t debug_info_frames(struct debug_info *info, uint64_t address,
                           struct source_frame frames[MAX_INLINE_DEPTH]);

/* The function whose code holds `address`, whatever was inlined there. */
bool debug_info_function(struct debug_info *info, uint64_t address, Dwarf_Die *function);

/* Why not all that the DWARF has about `address` can be read, or NULL. */
const char *debug_info_unread(struct debug_info *info, uint64_t address);

/* Its name is NULL if it has none. */
struct defined_function debug_info_describe(struct debug_info *info, Dwarf_Die *die);

typedef void function_visitor(Dwarf_Die *function, void *data);

/* Visits the functions whose code holds `address`, if there are several. */
void debug_info_visit_sharers(struct debug_info *info, uint64_t address, bool in_every_unit,
                              function_visitor *visit, void *data);

/* Whether the line table has several sequences for the code from `start` to `end`. */
bool debug_info_has_mixed_lines(struct debug_info *info, uint64_t start, uint64_t end);

/* Whether any unit defines a function with this unmangled symbol, which is from the pool. */
bool debug_info_defines(struct debug_info *info, const char *symbol);

/* All the functions in the unit of the one around `near`, or NULL. */
const struct spans *debug_info_unit_functions(struct debug_info *info, uint64_t near);

/* An address in a function's own code; 0 for an entry that is only declared or abstract. */
uint64_t debug_info_code(Dwarf_Die *function);

/* The same for the one copy of an abstract function in the unit around `near`; else 0. */
uint64_t debug_info_only_instance(struct debug_info *info, uint64_t near, Dwarf_Die *function);

#endif
