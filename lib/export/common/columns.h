/* The metrics that an export writes, with their values at each node. */
#ifndef EXPORT_COMMON_COLUMNS_H
#define EXPORT_COMMON_COLUMNS_H

#include "lib/export/common/exporter.h"

/* For node 0, where a program can add to its own metrics. */
#define ROOT_NAME "<program root>"

struct column {
    const struct run_metric *metric;
    /* NULL for a metric that has no value anywhere, as most have not. */
    int64_t *values;
};

struct columns {
    /* From 0. */
    struct column *at;
    uint32_t count;
};

typedef int64_t *column_function(const struct tree *tree, uint32_t metric);

/* Every metric that is not absent. Free the columns whether or not this succeeds. */
bool columns_build(struct columns *columns, const struct tree *tree, column_function *compute);
void columns_free(struct columns *columns);

/* See shown_value. */
static inline int64_t column_value(const struct column *column, uint32_t node)
{
    return column->values ? column->values[node] : cct_empty_value(column->metric->combine);
}

/* The one asked for; else device time, or a count of operations, or any sum that is not 0. */
uint32_t leading_metric(const struct export_request *request);

/* For a format that holds only one metric. */
void warn_if_zero(struct run *run, uint32_t metric);

#endif
