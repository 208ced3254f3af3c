/* Twins are functions with identical code, of which the compiler or the linker has kept one copy.
 */
#ifndef ANALYSIS_SYMBOLS_TWINS_H
#define ANALYSIS_SYMBOLS_TWINS_H

#include "lib/analysis/symbols/module_file.h"

struct twin {
    struct defined_function function;
    /* Its symbol or its entry: linkers drop one or the other. */
    const char *symbol;
    const void *die;
};

struct twins {
    TABLE_OF(struct twin);
    /* Each twin has lines at these addresses, and nothing says whose a line is. */
    bool has_mixed_lines;
};

/* Whether several functions have the code at `offset`. Free the table either way. */
bool twins_find(struct twins *twins, struct module_file *file, uint64_t offset);

/* A name that claims no more than that one of them ran, such as "pack or unpack". */
const char *twins_name(const struct twins *twins, struct string_pool *strings);

#endif
