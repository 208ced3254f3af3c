/* Values stay integers until they are written, so that totals are exact. */
#include "lib/export/hpctoolkit/profile_values.h"

#include "cct/base/compare.h"

#include <float.h>
#include <stdlib.h>

#define NS_IN_SECOND 1e9

/* Hatchet drops a context without host time. Added to any time that was measured, this is lost. */
#define NO_HOST_TIME DBL_MIN

bool profile_values_init(struct profile_values *values, const struct contexts *contexts,
                         const struct db_columns *columns)
{
    *values = (struct profile_values){.contexts = contexts, .columns = columns};
    return TABLE_INIT(values->cells, column);
}

void profile_values_free(struct profile_values *values)
{
    table_free(&values->cells.table);
}

static uint32_t find_cell(struct profile_values *values, uint32_t context, uint32_t column)
{
    int64_t empty = cct_empty_value(values->columns->list.at[column].combine);
    struct cell cell = {context, column, 0, empty, empty};
    uint32_t known = table_find(&values->cells.table, &cell);
    if (known)
        return known;
    if (context != WHOLE_PROGRAM)
        cell.above = find_cell(values, values->contexts->list.at[context].node.parent, column);
    return table_add(&values->cells.table, &cell);
}

void profile_values_touch(struct profile_values *values, uint32_t context)
{
    find_cell(values, context, values->columns->host_time);
}

void profile_values_add(struct profile_values *values, uint32_t context, uint32_t column,
                        int64_t value)
{
    profile_values_touch(values, context);
    uint32_t cell = find_cell(values, context, column);
    combine_into(&values->cells.at[cell].own, values->columns->list.at[column].combine, value);
}

static void spread(struct profile_values *values)
{
    struct cell *cells = values->cells.at;
    for (uint32_t i = values->cells.count - 1; i > 0; i--) {
        enum cct_combine combine = values->columns->list.at[cells[i].column].combine;
        combine_into(&cells[i].inclusive, combine, cells[i].own);
        combine_into(&cells[cells[i].above].inclusive, combine, cells[i].inclusive);
    }
}

static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    return a->context != b->context ? COMPARE(a->context, b->context)
                                    : COMPARE(a->column, b->column);
}

/* Lines have no values of their own and there are no loops, so three scopes are the same. */
static double cell_value(const struct db_columns *columns, const struct cell *cell,
                         enum scope scope)
{
    int64_t value = shown_value(scope == SCOPE_EXECUTION ? cell->inclusive : cell->own);
    /* The other Hatchet needs some exclusive value, even of a run that has none. */
    if (cell->column == columns->host_time && cell->inclusive == 0 &&
        (scope == SCOPE_EXECUTION || cell->context == ENTRY_CONTEXT))
        return NO_HOST_TIME;
    return columns->list.at[cell->column].in_seconds ? (double)value / NS_IN_SECOND : (double)value;
}

/* Returns how many values the cell has, and writes them unless `file` is NULL. */
static uint32_t put_cell(const struct profile_values *values, const struct cell *cell,
                         struct db_file *file)
{
    uint32_t count = 0;
    for (enum scope scope = SCOPE_POINT; scope < SCOPE_COUNT; scope++) {
        double value = cell_value(values->columns, cell, scope);
        count += value != 0;
        if (file && value != 0) {
            db_put(file, value_id(cell->column, scope), 2);
            db_put_double(file, value);
        }
    }
    return count;
}

bool profile_values_write(struct profile_values *values, struct db_file *file,
                          struct values_place *place, uint64_t *counts)
{
    struct cell *first = values->cells.at + 1;
    const struct cell *end = values->cells.at + values->cells.count;
    spread(values);
    qsort(first, values->cells.count - 1, sizeof *first, compare_cells);

    db_align(file, DB_ALIGNMENT);
    *place = (struct values_place){.values_at = file->at};
    for (const struct cell *cell = first; cell < end; cell++)
        put_cell(values, cell, file);
    db_align(file, 4);
    place->index_at = file->at;
    for (const struct cell *cell = first; cell < end; cell++) {
        /* Every context here has a value: its host time. */
        if (cell == first || cell->context != cell[-1].context) {
            db_put(file, cell->context, 4);
            db_put(file, place->values, 8);
            place->contexts++;
        }
        uint32_t count = put_cell(values, cell, NULL);
        place->values += count;
        if (counts)
            counts[cell->context] += count;
    }
    return !values->cells.table.failed;
}
