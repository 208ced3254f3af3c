/* One profile's values: added up where they were measured, then spread to the callers. */
#ifndef EXPORT_HPCTOOLKIT_PROFILE_VALUES_H
#define EXPORT_HPCTOOLKIT_PROFILE_VALUES_H

#include "lib/export/hpctoolkit/contexts.h"
#include "lib/export/hpctoolkit/db_columns.h"
#include "lib/export/hpctoolkit/db_file.h"

enum {
    /* A value is a 16-bit id and a double; its index has a context and a 64-bit position. */
    SHEET_VALUE_SIZE = 10,
    SHEET_INDEX_SIZE = 12,
};

struct cell {
    uint32_t context;
    uint32_t column;
    /* The cell of the same column in the parent context, which comes earlier. */
    uint32_t above;
    int64_t own;
    int64_t inclusive;
};

struct sheet {
    const struct contexts *contexts;
    const struct db_columns *columns;
    TABLE_OF(struct cell) cells;
};

/* Where a sheet lies in profile.db. */
struct sheet_place {
    uint64_t values;
    uint64_t values_at;
    uint32_t contexts;
    uint64_t index_at;
};

/* Free the sheet whether or not this succeeds. */
bool sheet_init(struct sheet *sheet, const struct contexts *contexts,
                const struct db_columns *columns);
void sheet_free(struct sheet *sheet);

/* Gives a context and its callers a host time, however small. */
void sheet_touch(struct sheet *sheet, uint32_t context);
void sheet_add(struct sheet *sheet, uint32_t context, uint32_t column, int64_t value);

/*
 * Nothing can be added afterwards. Unless `counts` is NULL, each context's entry grows by its
 * number of values. False when memory ran short.
 */
bool sheet_write(struct sheet *sheet, struct db_file *file, struct sheet_place *place,
                 uint64_t *counts);

#endif
