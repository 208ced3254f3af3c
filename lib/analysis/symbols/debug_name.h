/* The full name of a function, from its DWARF entry. */
#ifndef ANALYSIS_SYMBOLS_DEBUG_NAME_H
#define ANALYSIS_SYMBOLS_DEBUG_NAME_H

#include "lib/analysis/util/string_pool.h"

#include <elfutils/libdw.h>

/* The entry that declares the function which `die` defines or inlines. */
Dwarf_Die debug_declaration(Dwarf_Die *die);

/* Whether the flag is set on `die` or on what declares it. */
bool debug_has_flag(Dwarf_Die *die, unsigned name);

bool debug_is_c(Dwarf_Die *die);

/* Each is NULL if it has none. */
const char *debug_linkage_name(Dwarf_Die *die);
const char *debug_function_name(struct string_pool *strings, Dwarf_Die *die);

/* The linkage name, or without one the plain name. NULL if it has neither. */
const char *debug_symbol(Dwarf_Die *die);

#endif
