/* A value for each of some items under every metric. */
#ifndef CLI_REPORT_COMMON_VALUE_MATRIX_H
#define CLI_REPORT_COMMON_VALUE_MATRIX_H

#include "lib/analysis/run/run.h"

#include <jansson.h>

struct value_matrix {
    const struct run *run;
    int64_t **by_metric;
};

/* Allocates a value for each item. */
typedef int64_t *values_function(const void *source, uint32_t metric);

/* Free the matrix whether or not this succeeds. */
bool matrix_fill(struct value_matrix *matrix, const struct run *run, values_function *values,
                 const void *source);
void matrix_free(struct value_matrix *matrix);

/* An object with the item's values that are not 0. */
json_t *matrix_json(const struct value_matrix *matrix, uint32_t item);

#endif
