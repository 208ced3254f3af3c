/* A metric that the run never met has no array. */
#include "lib/cli/report/common/value_matrix.h"

#include "lib/export/common/json.h"

#include <stdlib.h>

bool matrix_fill(struct value_matrix *matrix, const struct run *run, values_function *values,
                 const void *source)
{
    *matrix = (struct value_matrix){run, calloc(run->metrics.count, sizeof(int64_t *))};
    for (uint32_t metric = 1; matrix->by_metric && metric < run->metrics.count; metric++) {
        if (run->metrics.at[metric].total == cct_empty_value(run->metrics.at[metric].combine))
            continue;
        matrix->by_metric[metric] = values(source, metric);
        if (!matrix->by_metric[metric])
            return false;
    }
    return matrix->by_metric != NULL;
}

void matrix_free(struct value_matrix *matrix)
{
    for (uint32_t metric = 0; matrix->by_metric && metric < matrix->run->metrics.count; metric++)
        free(matrix->by_metric[metric]);
    free(matrix->by_metric);
}

json_t *matrix_json(const struct value_matrix *matrix, uint32_t item)
{
    json_t *object = json_object();
    for (uint32_t metric = 1; metric < matrix->run->metrics.count; metric++) {
        const int64_t *values = matrix->by_metric[metric];
        if (values && shown_value(values[item]) != 0)
            object = json_with_member(object, matrix->run->metrics.at[metric].name,
                                      json_integer(values[item]));
    }
    return object;
}
