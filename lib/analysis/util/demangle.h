/* Turns a linker's name into the programmer's. */
#ifndef ANALYSIS_UTIL_DEMANGLE_H
#define ANALYSIS_UTIL_DEMANGLE_H

#include "lib/analysis/util/string_pool.h"

/* C++ without parameters or return type, gfortran as module::procedure, anything else unchanged. */
const char *demangle(struct string_pool *strings, const char *symbol);

bool is_mangled(const char *symbol);

#endif
