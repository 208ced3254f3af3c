/* Interns strings and small records, and declares the built-in tables of a new profile. */
#include "cct/write/writer.h"

#include "cct/base/clock.h"
#include "cct/base/file.h"
#include "cct/base/hash.h"

#include <errno.h>

static cct_string append_text(struct cct_store *store, const char *text, size_t size)
{
    cct_string id = 0;
    while (size > 0) {
        struct cct_span span = cct_store_reserve(store, CCT_STRINGS, size);
        if (!span.records)
            return 0;
        memcpy(span.records, text, span.count);
        cct_store_publish(store, CCT_STRINGS, span.count);
        id = id ? id : span.first;
        text += span.count;
        size -= span.count;
    }
    return id;
}

static struct cct_text intern_text(struct cct_writer *writer, const char *text, bool may_add)
{
    uint64_t hash = cct_hash_string(0, text);
    uint64_t collisions = 0;
    for (const struct cct_map_value *known;
         (known = cct_map_find(&writer->strings, hash, collisions)); collisions++) {
        if (strcmp(known->pointer, text) == 0)
            return (struct cct_text){known->id, known->pointer};
    }
    size_t size = strlen(text) + 1;
    if (!may_add || !cct_map_make_room(&writer->strings) ||
        !cct_arena_make_room(&writer->arena, size))
        return (struct cct_text){0};
    cct_string id = append_text(&writer->store, text, size);
    if (!id)
        return (struct cct_text){0};
    char *copy = memcpy(cct_arena_alloc(&writer->arena, size), text, size);
    cct_map_put(&writer->strings, hash, collisions,
                (struct cct_map_value){.id = id, .pointer = copy});
    return (struct cct_text){id, copy};
}

static struct cct_text find_text(struct cct_writer *writer, const char *text, bool may_add)
{
    if (!text[0])
        return (struct cct_text){0, ""};
    cct_lock(&writer->lock);
    struct cct_text interned = intern_text(writer, text, may_add);
    cct_unlock(&writer->lock);
    return interned;
}

struct cct_text cct_writer_string(struct cct_writer *writer, const char *text)
{
    return find_text(writer, text, true);
}

struct cct_text cct_writer_known_string(struct cct_writer *writer, const char *text)
{
    return find_text(writer, text, false);
}

struct cct_span cct_writer_append(struct cct_writer *writer, enum cct_table table,
                                  const void *record)
{
    cct_lock(&writer->lock);
    struct cct_span span = cct_store_append(&writer->store, table, record);
    cct_unlock(&writer->lock);
    return span;
}

struct cct_row *cct_writer_exempt_row(struct cct_writer *writer, const struct cct_row *row)
{
    /* Before the row, so that no other thread finds the limit reached in between. */
    writer->exempt_rows++;
    struct cct_row *added = cct_writer_append(writer, CCT_ROWS, row).records;
    writer->exempt_rows -= !added;
    return added;
}

static uint32_t intern_record(struct cct_writer *writer, enum cct_table table, const void *record,
                              bool may_add)
{
    size_t size = cct_record_size(table);
    uint64_t hash = cct_hash_bytes(0, record, size);
    for (const struct cct_map_value *known; (known = cct_map_find(&writer->interned, table, hash));
         hash++) {
        if (memcmp(known->pointer, record, size) == 0)
            return known->id;
    }
    if (!may_add || !cct_map_make_room(&writer->interned))
        return 0;
    struct cct_span span = cct_store_append(&writer->store, table, record);
    if (span.records)
        cct_map_put(&writer->interned, table, hash,
                    (struct cct_map_value){.id = span.first, .pointer = span.records});
    return span.first;
}

uint32_t cct_writer_intern(struct cct_writer *writer, enum cct_table table, const void *record)
{
    cct_lock(&writer->lock);
    uint32_t index = intern_record(writer, table, record, true);
    cct_unlock(&writer->lock);
    return index;
}

uint32_t cct_writer_known(struct cct_writer *writer, enum cct_table table, const void *record)
{
    cct_lock(&writer->lock);
    uint32_t index = intern_record(writer, table, record, false);
    cct_unlock(&writer->lock);
    return index;
}

bool cct_writer_property(struct cct_writer *writer, const char *key, const char *value)
{
    struct cct_property property = {cct_writer_string(writer, key).id,
                                    cct_writer_string(writer, value).id};
    return property.key && property.value &&
           cct_writer_append(writer, CCT_PROPERTIES, &property).records;
}

uint32_t cct_writer_metric(struct cct_writer *writer, const struct cct_metric_info *metric)
{
    struct cct_metric record = {
        .name = cct_writer_string(writer, metric->name).id,
        .description = cct_writer_string(writer, metric->description).id,
        .unit = (uint16_t)metric->unit,
        .combine = (uint16_t)metric->combine,
        .flags = metric->flags,
    };
    return record.name ? cct_writer_append(writer, CCT_METRICS, &record).first : 0;
}

struct cct_span cct_writer_add_row(struct cct_writer *writer, enum cct_kind kind,
                                   cct_handle context, uint32_t operation, uint32_t attributes)
{
    const struct cct_layout *layout = &cct_kinds[kind].layout;
    struct cct_row row = {.context = context,
                          .operation = operation,
                          .attributes = attributes,
                          .layout = cct_writer_intern(writer, CCT_LAYOUTS, layout)};
    for (int slot = 0; slot < CCT_ROW_SLOTS; slot++)
        row.slots[slot] = cct_empty_value(cct_builtin_metrics[layout->metrics[slot]].combine);
    return row.layout ? cct_writer_append(writer, CCT_ROWS, &row) : (struct cct_span){0};
}

/* These come first, so that their indexes in the file are those of their enumerations. */
static bool declare_builtins(struct cct_writer *writer)
{
    static const char *const gauge_names[CCT_GAUGE_COUNT] = {[CCT_DEVICE_MEMORY] = "device memory",
                                                             [CCT_PINNED_MEMORY] = "pinned memory",
                                                             [CCT_SUBALLOCATED_MEMORY] =
                                                                 "suballocated memory"};
    for (int metric = 1; metric < CCT_METRIC_COUNT; metric++) {
        if (!cct_writer_metric(writer, &cct_builtin_metrics[metric]))
            return false;
    }
    for (int id = 1; id < CCT_GAUGE_COUNT; id++) {
        struct cct_gauge gauge = {.name = cct_writer_string(writer, gauge_names[id]).id};
        writer->gauges[id].stored = cct_writer_append(writer, CCT_GAUGES, &gauge).records;
        if (!writer->gauges[id].stored)
            return false;
    }
    return true;
}

static int create(struct cct_writer *writer, const char *path, mode_t mode, int32_t rank)
{
    memset(writer, 0, sizeof *writer);
    writer->limit = UINT32_MAX;
    int result = cct_store_create(&writer->store, path, mode, rank);
    if (result == 0 && !declare_builtins(writer))
        return writer->store.error ? -writer->store.error : -ENOMEM;
    return result;
}

int cct_writer_create(struct cct_writer *writer, const char *path, int32_t rank)
{
    return create(writer, path, CCT_FILE_MODE, rank);
}

int cct_writer_create_private(struct cct_writer *writer, const char *path, int32_t rank)
{
    return create(writer, path, CCT_PRIVATE_MODE, rank);
}

void cct_writer_finish(struct cct_writer *writer)
{
    writer->store.header->end_monotonic_ns = cct_now_ns();
    writer->store.header->finished = 1;
}
