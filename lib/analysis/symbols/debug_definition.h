/* What tells a function from others of its name, from its DWARF entry. */
#ifndef ANALYSIS_SYMBOLS_DEBUG_DEFINITION_H
#define ANALYSIS_SYMBOLS_DEBUG_DEFINITION_H

#include "lib/analysis/run/known_names.h"
#include "lib/analysis/util/string_pool.h"

#include <elfutils/libdw.h>

/* All zero where the entry has only a name, as under -gline-tables-only. */
struct definition debug_definition(struct string_pool *strings, Dwarf_Die *die);

/* A relative path, as in `cc ../src/main.c`, starts where the compiler ran. */
const char *debug_source_path(struct string_pool *strings, Dwarf_Die *unit, const char *file);

#endif
