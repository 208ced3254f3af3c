/* A module's function symbols, and what they tell of functions that have no debug information. */
#ifndef ANALYSIS_SYMBOLS_SYMBOL_TABLE_H
#define ANALYSIS_SYMBOLS_SYMBOL_TABLE_H

#include "lib/analysis/run/known_names.h"
#include "lib/analysis/util/spans.h"
#include "lib/analysis/util/string_pool.h"

#include <elfutils/libdwfl.h>

struct symbol_table {
    Dwfl_Module *module;
    struct string_pool *strings;
    struct spans functions;
    /* Each source file spans the indexes of its local symbols. */
    struct spans files;
};

/* `module` may be NULL. False when memory is short. Close it either way. */
bool symbol_table_open(struct symbol_table *table, Dwfl_Module *module,
                       struct string_pool *strings);
void symbol_table_close(struct symbol_table *table);

/* Drops a version, and the suffix of a part or clone that the compiler made of the function. */
const char *symbol_stem(struct string_pool *strings, const char *symbol);

struct defined_function symbol_table_function(const struct symbol_table *table,
                                              const struct span *symbol);

bool symbol_table_is_weak(const struct symbol_table *table, const struct span *symbol);

/* Whether other units may have copies of it, as they have of a template's instance. */
bool symbol_may_have_copies(const char *symbol);

#endif
