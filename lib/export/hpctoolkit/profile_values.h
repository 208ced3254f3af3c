/* One profile's values: kept where they were measured, and spread to the callers as they are
 * written. */
#ifndef EXPORT_HPCTOOLKIT_PROFILE_VALUES_H
#define EXPORT_HPCTOOLKIT_PROFILE_VALUES_H

#include "lib/export/hpctoolkit/contexts.h"
#include "lib/export/hpctoolkit/db_columns.h"
#include "lib/export/hpctoolkit/db_file.h"

enum {
    /* A value is a 16-bit id and a double; its index has a context and a 64-bit position. */
    PROFILE_VALUE_SIZE = 10,
    PROFILE_INDEX_SIZE = 12,
};

/* What was measured at a context itself. */
struct cell {
    uint32_t context;
    uint32_t column;
    int64_t value;
};

struct profile_values {
    const struct contexts *contexts;
    const struct db_columns *columns;
    TABLE_OF(struct cell) cells;
};

/* Where a profile's values lie in profile.db. */
struct values_place {
    uint64_t values;
    uint64_t values_at;
    uint32_t contexts;
    uint64_t index_at;
};

/* Free them whether or not this succeeds. */
bool profile_values_init(struct profile_values *values, const struct contexts *contexts,
                         const struct db_columns *columns);
void profile_values_free(struct profile_values *values);

/* Gives a context and its callers a host time, however small. The entry always has one. */
void profile_values_touch(struct profile_values *values, uint32_t context);
void profile_values_add(struct profile_values *values, uint32_t context, uint32_t column,
                        int64_t value);

/*
 * Nothing can be added afterwards. Unless `counts` is NULL, each context's entry grows by its
 * number of values. False when memory ran short.
 */
bool profile_values_write(struct profile_values *values, struct db_file *file,
                          struct values_place *place, uint64_t *counts);

#endif
