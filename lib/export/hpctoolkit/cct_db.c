/* Writes cct.db, the transpose of profile.db, a window of contexts at a time to bound memory. */
#include "cct/base/compare.h"
#include "lib/export/hpctoolkit/writers.h"

#include <endian.h>
#include <stdlib.h>

enum {
    CONTEXTS_SECTION,
    CONTEXT_SIZE = 32,
    /* 16 MB of them. A window grows to hold its first context. */
    WINDOW_VALUES = 1 << 20,
};

struct value {
    uint64_t bits;
    uint32_t profile;
    uint16_t id;
};

/* Where a context's values lie in cct.db. */
struct block {
    uint64_t values_at;
    uint64_t index_at;
    uint16_t ids;
};

/* A record of a profile's index. */
struct slice_start {
    uint64_t context;
    uint64_t position;
};

struct transposer {
    const struct database *database;
    FILE *in;
    struct db_file file;
    struct block *blocks;
    /* For each profile, how many records of its index are done. */
    uint32_t *done;
    /* For each context of the window, where its next value goes. */
    uint64_t *next;
    struct value *window;
    /* One profile's part of the window. */
    TABLE_OF(struct slice_start) starts;
};

static const struct db_kind cct_kind = {"cct.db", "ctxt", "__ctx.db", 1};

/* After the end of the file this gives 0, and marks the stream. */
static uint64_t get(FILE *in, size_t bytes)
{
    uint64_t little = 0;
    /* In parentheses, since the macro of that name draws warnings. */
    return (fread_unlocked)(&little, bytes, 1, in) == 1 ? le64toh(little) : 0;
}

/* Lists the profile's contexts below `end`, and after them where their values end. */
static bool read_index(struct transposer *transposer, uint32_t profile, uint32_t end)
{
    const struct values_place *place = &transposer->database->profiles.at[profile].place;
    uint32_t *done = &transposer->done[profile];
    uint64_t at = place->index_at + (uint64_t)*done * PROFILE_INDEX_SIZE;
    struct slice_start start = {0};
    transposer->starts.count = 1;
    if (fseeko(transposer->in, (off_t)at, SEEK_SET) != 0)
        return false;
    while (start.context < end) {
        bool is_last = *done == place->contexts;
        start.context = is_last ? end : get(transposer->in, 4);
        start.position = is_last ? place->values : get(transposer->in, 8);
        *done += start.context < end;
        if (!table_add(&transposer->starts.table, &start))
            return false;
    }
    return !feof(transposer->in) && !ferror(transposer->in);
}

static bool read_profile(struct transposer *transposer, uint32_t profile, uint32_t end)
{
    if (!read_index(transposer, profile, end))
        return false;
    const struct slice_start *starts = transposer->starts.at;
    uint64_t at = transposer->database->profiles.at[profile].place.values_at +
                  starts[1].position * PROFILE_VALUE_SIZE;
    if (fseeko(transposer->in, (off_t)at, SEEK_SET) != 0)
        return false;
    for (uint32_t i = 1; i + 1 < transposer->starts.count; i++) {
        for (uint64_t left = starts[i + 1].position - starts[i].position; left > 0; left--) {
            struct value *value = &transposer->window[transposer->next[starts[i].context]++];
            value->profile = profile;
            value->id = (uint16_t)get(transposer->in, 2);
            value->bits = get(transposer->in, 8);
        }
    }
    return !feof(transposer->in) && !ferror(transposer->in);
}

static int compare_values(const void *left, const void *right)
{
    const struct value *a = left;
    const struct value *b = right;
    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->profile, b->profile);
}

static bool are_same(const struct value *a, const struct value *b, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        if (a[i].bits != b[i].bits || compare_values(&a[i], &b[i]) != 0)
            return false;
    }
    return true;
}

static struct block put_block(struct db_file *file, struct value *values, uint64_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    db_align(file, 4);
    struct block block = {.values_at = file->at};
    for (uint64_t i = 0; i < count; i++) {
        db_put(file, values[i].profile, 4);
        db_put(file, values[i].bits, 8);
    }
    block.index_at = file->at;
    for (uint64_t i = 0; i < count; i++) {
        if (i == 0 || values[i].id != values[i - 1].id) {
            db_put(file, values[i].id, 2);
            db_put(file, i, 8);
            block.ids++;
        }
    }
    return block;
}

/* Most contexts have one child, which comes just before them, and share its block. */
static void put_blocks(struct transposer *transposer, uint32_t first, uint32_t end)
{
    const uint64_t *counts = transposer->database->value_counts;
    struct value *values = transposer->window;
    for (uint32_t context = first; context < end;) {
        uint64_t count = counts[context];
        uint32_t sharers = 1;
        while (context + sharers < end && counts[context + sharers] == count &&
               are_same(values, values + sharers * count, count))
            sharers++;
        struct block block = put_block(&transposer->file, values, count);
        values += sharers * count;
        while (sharers-- > 0)
            transposer->blocks[context++] = block;
    }
}

/* Writes the contexts from `*first` that fit, and moves it past them. */
static bool put_window(struct transposer *transposer, uint32_t *first)
{
    const struct database *database = transposer->database;
    const uint64_t *counts = database->value_counts;
    uint32_t end = *first;
    uint64_t size = 0;
    do {
        transposer->next[end] = size;
        size += counts[end++];
    } while (end < database->contexts.list.count && size + counts[end] <= WINDOW_VALUES);

    transposer->window = calloc(size + 1, sizeof *transposer->window);
    bool read = transposer->window != NULL;
    for (uint32_t profile = 1; read && profile < database->profiles.count; profile++)
        read = read_profile(transposer, profile, end);
    if (read)
        put_blocks(transposer, *first, end);
    *first = end;
    free(transposer->window);
    return read;
}

static bool transpose(struct transposer *transposer)
{
    const struct database *database = transposer->database;
    struct db_file *file = &transposer->file;
    uint32_t count = database->contexts.list.count;
    for (uint32_t first = 0; first < count;) {
        if (!put_window(transposer, &first))
            return false;
    }
    db_begin_array(file, CONTEXTS_SECTION, count, CONTEXT_SIZE);
    for (uint32_t i = 0; i < count; i++) {
        db_put(file, database->value_counts[i], 8);
        db_put(file, transposer->blocks[i].values_at, 8);
        db_put(file, transposer->blocks[i].ids, 8);
        db_put(file, transposer->blocks[i].index_at, 8);
    }
    db_end_section(file, CONTEXTS_SECTION);
    return true;
}

static bool put_contexts(struct transposer *transposer)
{
    const struct database *database = transposer->database;
    transposer->blocks = calloc(database->contexts.list.count, sizeof *transposer->blocks);
    transposer->next = calloc(database->contexts.list.count, sizeof *transposer->next);
    transposer->done = calloc(database->profiles.count, sizeof *transposer->done);
    bool whole = transposer->blocks && transposer->next && transposer->done &&
                 LIST_INIT(transposer->starts) && transpose(transposer);
    free(transposer->blocks);
    free(transposer->next);
    free(transposer->done);
    table_free(&transposer->starts.table);
    bool unread = feof(transposer->in) || ferror(transposer->in);
    return whole || cct_fail(database->error, "%s",
                             unread ? "cannot read the database's profile.db" : "out of memory");
}

bool write_cct_db(const struct database *database)
{
    struct transposer transposer = {
        .database = database,
        .in = db_fopen(database->directory, "profile.db", "re", database->error)};
    if (!transposer.in)
        return false;
    bool whole = db_open(&transposer.file, &cct_kind, database->directory, database->error);
    if (whole) {
        whole = put_contexts(&transposer);
        whole &= db_close(&transposer.file, database->error);
    }
    fclose(transposer.in);
    return whole;
}
