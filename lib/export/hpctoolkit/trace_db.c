/* A line shows one operation at a time: of those that are running, the one that started last. */
#include "lib/export/hpctoolkit/trace_db.h"

#include "cct/base/compare.h"
#include "lib/analysis/process/timeline.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    LINES_SECTION,
    LINES_HEADER = 32,
    LINE_SIZE = 24,
    IDLE = 0,
};

static const struct db_kind trace_db_kind = {"trace.db", "trce", "trace.db", 1};

bool trace_db_open(struct trace_db *trace_db, struct database *database)
{
    *trace_db = (struct trace_db){.database = database, .first_ns = UINT64_MAX};
    return LIST_INIT(trace_db->operations);
}

static void keep_work(const struct timeline_work *work, void *data)
{
    struct trace_db *trace_db = data;
    /* Without a length it would have no sample. */
    struct stream_operation operation = {work->device_number ? work->device_number - 1 : 0,
                                         work->stream, work->start_ns,
                                         work->end_ns + (work->end_ns == work->start_ns),
                                         trace_db->database->contexts.of_leaf[work->leaf]};
    table_add(&trace_db->operations.table, &operation);
}

static int compare_streams(const struct stream_operation *a, const struct stream_operation *b)
{
    return a->device != b->device ? COMPARE(a->device, b->device) : COMPARE(a->stream, b->stream);
}

/* Of two that start together, the shorter comes later, so that both show. */
static int compare_operations(const void *left, const void *right)
{
    const struct stream_operation *a = left;
    const struct stream_operation *b = right;
    if (compare_streams(a, b) != 0)
        return compare_streams(a, b);
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                      : COMPARE(b->end_ns, a->end_ns);
}

/*
 * Writes a sample whenever another operation shows. Those that have started, and may not have
 * ended, are stacked at the front of the array, over the ones that are done with.
 */
static void put_samples(struct trace_db *trace_db, struct stream_operation *all, uint32_t count)
{
    uint32_t stacked = 0;
    uint32_t next = 0;
    uint64_t now = all[0].start_ns;
    trace_db->first_ns = MIN(now, trace_db->first_ns);
    for (;;) {
        while (next < count && all[next].start_ns == now)
            all[stacked++] = all[next++];
        while (stacked > 0 && all[stacked - 1].end_ns <= now)
            stacked--;
        db_put(&trace_db->file, now, 8);
        db_put(&trace_db->file, stacked ? all[stacked - 1].context : IDLE, 4);
        if (!stacked && next == count)
            break;
        bool ends_first =
            stacked && (next == count || all[stacked - 1].end_ns < all[next].start_ns);
        now = ends_first ? all[stacked - 1].end_ns : all[next].start_ns;
    }
    trace_db->last_ns = MAX(now, trace_db->last_ns);
}

static bool put_line(struct trace_db *trace_db, struct profile profile,
                     struct stream_operation *operations, uint32_t count)
{
    profile.kind = ID_GPUSTREAM;
    profile.device = operations->device;
    profile.number = operations->stream;
    db_align(&trace_db->file, DB_ALIGNMENT);
    profile.trace_db_at = trace_db->file.at;
    put_samples(trace_db, operations, count);
    profile.trace_db_end = trace_db->file.at;
    return add_profile(trace_db->database, profile);
}

bool trace_db_add_process(struct trace_db *trace_db, const struct process_view *view,
                          struct profile process)
{
    struct cct_error *error = trace_db->database->error;
    trace_db->operations.count = 1;
    if (!timeline_visit(view, &(struct timeline_visitor){.work = keep_work, .data = trace_db},
                        error))
        return false;
    struct stream_operation *all = trace_db->operations.at + 1;
    uint32_t count = trace_db->operations.count - 1;
    if (count && !trace_db->file.out &&
        !db_open(&trace_db->file, &trace_db_kind, trace_db->database->directory, error))
        return false;
    qsort(all, count, sizeof *all, compare_operations);
    bool whole = !trace_db->operations.table.failed;
    for (uint32_t first = 0, end = 0; whole && first < count; first = end) {
        while (end < count && compare_streams(&all[first], &all[end]) == 0)
            end++;
        whole = put_line(trace_db, process, all + first, end - first);
    }
    return whole || cct_fail(error, "out of memory");
}

/* hpcviewer goes by a line's position, so threads have lines too, which are empty. */
static void put_table(struct trace_db *trace_db)
{
    struct db_file *file = &trace_db->file;
    const struct database *database = trace_db->database;
    db_begin_section(file, LINES_SECTION);
    uint64_t nowhere = file->at;
    db_put(file, file->at + LINES_HEADER, 8);
    db_put(file, database->profiles.count - 1, 4);
    db_put(file, LINE_SIZE, 4);
    db_put(file, trace_db->first_ns, 8);
    db_put(file, trace_db->last_ns, 8);
    for (uint32_t i = 1; i < database->profiles.count; i++) {
        const struct profile *profile = &database->profiles.at[i];
        db_put(file, i, 8);
        db_put(file, profile->trace_db_at ? profile->trace_db_at : nowhere, 8);
        db_put(file, profile->trace_db_at ? profile->trace_db_end : nowhere, 8);
    }
    db_end_section(file, LINES_SECTION);
}

bool trace_db_close(struct trace_db *trace_db)
{
    table_free(&trace_db->operations.table);
    if (!trace_db->file.out)
        return true;
    put_table(trace_db);
    return db_close(&trace_db->file, trace_db->database->error);
}
