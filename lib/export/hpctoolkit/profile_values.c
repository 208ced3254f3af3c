/* Values stay integers until they are written, so that totals are exact. */
#include "lib/export/hpctoolkit/profile_values.h"

#include "cct/base/compare.h"

#include <float.h>
#include <stdlib.h>

#define NS_IN_SECOND 1e9

/* Hatchet drops a context without host time. Added to any time that was measured, this is lost. */
#define NO_HOST_TIME DBL_MIN

/* A context that is yet to be written, with what has been added up below it. */
struct subtotal {
    uint32_t context;
    /* By column. */
    int64_t inclusive[];
};

struct written_context {
    uint32_t context;
    uint32_t values;
};

struct values_writer {
    const struct profile_values *values;
    struct db_file *file;
    /* The first cell of the contexts that are yet to be written. */
    const struct cell *next;
    const struct cell *end;
    /* A stack of subtotals, each an ancestor of the next. Nothing reads its record 0. */
    struct table open;
    TABLE_OF(struct written_context) index;
};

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

void profile_values_add(struct profile_values *values, uint32_t context, uint32_t column,
                        int64_t value)
{
    enum cct_combine combine = values->columns->list.at[column].combine;
    uint32_t cell =
        table_add(&values->cells.table, &(struct cell){context, column, cct_empty_value(combine)});
    combine_into(&values->cells.at[cell].value, combine, value);
}

void profile_values_touch(struct profile_values *values, uint32_t context)
{
    profile_values_add(values, context, values->columns->host_time, 0);
}

static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;
    return a->context != b->context ? COMPARE(a->context, b->context)
                                    : COMPARE(a->column, b->column);
}

static struct subtotal *subtotal_at(const struct values_writer *writer, uint32_t depth)
{
    return (struct subtotal *)((char *)writer->open.records + depth * writer->open.record_size);
}

static struct subtotal *innermost(const struct values_writer *writer)
{
    return subtotal_at(writer, writer->open.count - 1);
}

static void add_to(const struct values_writer *writer, struct subtotal *subtotal, uint32_t column,
                   int64_t value)
{
    combine_into(&subtotal->inclusive[column], writer->values->columns->list.at[column].combine,
                 value);
}

static bool open_context(struct values_writer *writer, uint32_t context, struct subtotal *blank)
{
    blank->context = context;
    return table_add(&writer->open, blank) != 0;
}

/* Lines have no values of their own and there are no loops, so three scopes are the same. */
static uint32_t put_column(struct values_writer *writer, const struct subtotal *subtotal,
                           uint32_t column, int64_t own)
{
    const struct db_columns *columns = writer->values->columns;
    int64_t inclusive = shown_value(subtotal->inclusive[column]);
    uint32_t count = 0;
    for (enum scope scope = SCOPE_POINT; scope < SCOPE_COUNT; scope++) {
        double value = (double)(scope == SCOPE_EXECUTION ? inclusive : own);
        value /= columns->list.at[column].in_seconds ? NS_IN_SECOND : 1;
        /* The other Hatchet needs some exclusive value, even of a run that has none. */
        if (column == columns->host_time && inclusive == 0 &&
            (scope == SCOPE_EXECUTION || subtotal->context == ENTRY_CONTEXT))
            value = NO_HOST_TIME;
        if (value != 0) {
            db_put(writer->file, value_id(column, scope), 2);
            db_put_double(writer->file, value);
            count++;
        }
    }
    return count;
}

/* Takes the context's cells. */
static void put_context(struct values_writer *writer, const struct subtotal *subtotal)
{
    struct written_context written = {subtotal->context, 0};
    for (uint32_t column = 1; column < writer->values->columns->list.count; column++) {
        const struct cell *cell = writer->next;
        bool has_own =
            cell < writer->end && cell->context == subtotal->context && cell->column == column;
        writer->next += has_own;
        written.values +=
            put_column(writer, subtotal, column, has_own ? shown_value(cell->value) : 0);
    }
    table_add(&writer->index.table, &written);
}

/* These two come first, though they need every cell. */
static void put_totals(struct values_writer *writer, struct subtotal *totals)
{
    for (const struct cell *cell = writer->next; cell < writer->end; cell++)
        add_to(writer, totals, cell->column, cell->value);
    for (totals->context = WHOLE_PROGRAM; totals->context <= ENTRY_CONTEXT; totals->context++)
        put_context(writer, totals);
}

/* Writes the innermost open context, and hands its values to its parent. */
static void close_context(struct values_writer *writer)
{
    struct subtotal *child = innermost(writer);
    struct subtotal *outer = subtotal_at(writer, writer->open.count - 2);
    for (const struct cell *cell = writer->next;
         cell < writer->end && cell->context == child->context; cell++)
        add_to(writer, child, cell->column, cell->value);
    put_context(writer, child);
    child->context = writer->values->contexts->list.at[child->context].node.parent;
    if (child->context != outer->context && child->context != ENTRY_CONTEXT)
        return;
    for (uint32_t column = 1; column < writer->values->columns->list.count; column++)
        add_to(writer, outer, column, child->inclusive[column]);
    writer->open.count--;
}

/* `blank` has the empty value of each column. */
static bool put_values(struct values_writer *writer, struct subtotal *blank)
{
    if (!open_context(writer, WHOLE_PROGRAM, blank))
        return false;
    put_totals(writer, innermost(writer));
    writer->open.count--;
    while (writer->next < writer->end || writer->open.count > 1) {
        bool is_new =
            writer->next < writer->end &&
            (writer->open.count == 1 || writer->next->context < innermost(writer)->context);
        if (is_new && !open_context(writer, writer->next->context, blank))
            return false;
        close_context(writer);
    }
    return true;
}

static void put_index(struct values_writer *writer, struct values_place *place, uint64_t *counts)
{
    db_align(writer->file, 4);
    place->index_at = writer->file->at;
    place->contexts = writer->index.count - 1;
    for (uint32_t i = 1; i < writer->index.count; i++) {
        const struct written_context *written = &writer->index.at[i];
        db_put(writer->file, written->context, 4);
        db_put(writer->file, place->values, 8);
        place->values += written->values;
        if (counts)
            counts[written->context] += written->values;
    }
}

bool profile_values_write(struct profile_values *values, struct db_file *file,
                          struct values_place *place, uint64_t *counts)
{
    const struct db_columns *columns = values->columns;
    table_drop_index(&values->cells.table);
    qsort(values->cells.at + 1, values->cells.count - 1, sizeof *values->cells.at, compare_cells);
    struct values_writer writer = {.values = values,
                                   .file = file,
                                   .next = values->cells.at + 1,
                                   .end = values->cells.at + values->cells.count};
    size_t size = sizeof(struct subtotal) + columns->list.count * sizeof(int64_t);
    struct subtotal *blank = calloc(1, size);
    for (uint32_t column = 1; blank && column < columns->list.count; column++)
        blank->inclusive[column] = cct_empty_value(columns->list.at[column].combine);

    db_align(file, DB_ALIGNMENT);
    *place = (struct values_place){.values_at = file->at};
    bool whole = blank && table_init(&writer.open, size, 0) && LIST_INIT(writer.index) &&
                 put_values(&writer, blank) && !writer.index.table.failed;
    if (whole)
        put_index(&writer, place, counts);
    free(blank);
    table_free(&writer.open);
    table_free(&writer.index.table);
    return whole && !values->cells.table.failed;
}
