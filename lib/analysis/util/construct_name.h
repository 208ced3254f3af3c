/*
 * The names of OpenMP's and OpenACC's constructs: those that compilers give to the functions that
 * they outline, and ours, such as <omp parallel halo:23>.
 */
#ifndef ANALYSIS_UTIL_CONSTRUCT_NAME_H
#define ANALYSIS_UTIL_CONSTRUCT_NAME_H

#include "lib/analysis/util/string_pool.h"

#define OMP_PARALLEL "omp parallel"
#define OMP_TASK "omp task"
#define OMP_TARGET "omp target"
#define ACC_COMPUTE "acc compute"
/* GCC outlines all kinds alike. */
#define OMP_ANY "omp region"

/* `function` may be NULL, and `line` 0. */
const char *construct_name(struct string_pool *strings, const char *kind, const char *function,
                           uint32_t line);
bool is_construct(const char *name);

/* Where the ":23" of such a name begins; or NULL, as for any other name. */
const char *construct_line(const char *name);

/* Where the compiler's part of an outlined function's name begins, or NULL for any other. */
const char *outlined_suffix(const char *name);

/* The same for a kernel of GCC's, such as axpy$_omp_fn$0. */
const char *offloaded_suffix(const char *name);

/* Whether it is a function of an OpenMP or OpenACC runtime. `module` may be NULL. */
bool is_openmp_runtime(const char *function, const char *module);

#endif
