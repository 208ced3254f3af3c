/* The parts of a demangled name that people leave out when they write it. */
#ifndef ANALYSIS_UTIL_FUNCTION_NAME_H
#define ANALYSIS_UTIL_FUNCTION_NAME_H

#include "lib/analysis/util/string_pool.h"

#define ANONYMOUS_SCOPE "(anonymous namespace)::"

/* The length of the template arguments, ABI tag or anonymous namespace that `at` begins; or 0. */
size_t optional_length(const char *at);

/* The name without any of those, as the source has it. `name` is from the pool. */
const char *source_name(struct string_pool *strings, const char *name);

/* Where the parameters with which `name` ends begin, or NULL. Those of operator() are its second
 * pair of parentheses. */
const char *parameter_list(const char *name);

#endif
