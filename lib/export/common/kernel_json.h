/* What the kernels view's JSON and the page say of a kernel, beside its metrics. */
#ifndef EXPORT_COMMON_KERNEL_JSON_H
#define EXPORT_COMMON_KERNEL_JSON_H

#include "lib/analysis/run/run.h"

#include <jansson.h>

/* An object with the members in doc/kernels.md. `kernel` comes from the run's string pool. */
json_t *json_of_kernel(const struct run *run, const char *kernel);

/* One of its "configurations". */
json_t *json_of_configuration(const struct run_configuration *launch);

#endif
