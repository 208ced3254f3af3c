/* Turns a linker's name into the programmer's. */
#ifndef ANALYSIS_UTIL_DEMANGLE_H
#define ANALYSIS_UTIL_DEMANGLE_H

#include "lib/analysis/util/string_pool.h"

/* C++ without parameters or return type, Rust without hashes, gfortran as module::procedure,
 * a kernel of LLVM's offloading by its function and line, anything else unchanged. An outlined
 * function keeps the compiler's suffix. */
const char *demangle(struct string_pool *strings, const char *symbol);

/* What tells overloads apart, such as "(float*, int) const"; "" for a symbol that is not C++'s. */
const char *demangle_parameters(struct string_pool *strings, const char *symbol);

bool is_mangled(const char *symbol);
bool is_rust_symbol(const char *symbol);

/* Where the hash with which Rust's older symbols end begins, as in h8da7fa642d137fc6; or NULL. */
const char *rust_hash(const char *symbol);

#endif
