/* The run's metrics under the names, and in the units, that HPCToolkit's readers show. */
#ifndef EXPORT_HPCTOOLKIT_DB_COLUMNS_H
#define EXPORT_HPCTOOLKIT_DB_COLUMNS_H

#include "lib/analysis/run/run.h"

/* Readers depend on this order. */
enum scope {
    SCOPE_POINT,
    SCOPE_FUNCTION,
    SCOPE_LEX_AWARE,
    SCOPE_EXECUTION,
    SCOPE_COUNT,
};

extern const char *const scope_names[SCOPE_COUNT];

struct db_column {
    const char *name;
    const char *description;
    /* A sum, a minimum or a maximum. */
    enum cct_combine combine;
    bool in_seconds;
    bool visible;
};

struct db_columns {
    TABLE_OF(struct db_column) list;
    /* For each of the run's metrics, its column or 0. */
    uint32_t *of_metric;
    /* The column that every context must have a value in. */
    uint32_t host_time;
    /* The column that adds up allocations and releases, or 0. */
    uint32_t memory_operations;
};

/* `first` is a metric or 0. Free the columns whether or not this succeeds. */
bool db_columns_build(struct db_columns *columns, struct run *run, uint32_t first);
void db_columns_free(struct db_columns *columns);

bool is_memory_operation(uint32_t metric);

/* Names a value in a thread's profile, and its statistic in the summary: Hatchet confuses them. */
static inline uint16_t value_id(uint32_t column, enum scope scope)
{
    return (uint16_t)((column - 1) * SCOPE_COUNT + scope);
}

#endif
