/* Writes profile.db, one process at a time: a profile for each thread, and their summary. */
#include "lib/export/hpctoolkit/writers.h"

#include "cct/base/compare.h"
#include "cct/base/hash.h"
#include "lib/export/hpctoolkit/trace_db.h"

#include <stdlib.h>

enum section {
    PROFILES,
    TUPLES,
    SECTION_COUNT,
};

enum {
    PROFILE_SIZE = 48,
    TUPLE_HEADER = 8,
    ID_SIZE = 16,
    IS_SUMMARY = 1,
    IS_PHYSICAL = 1,
};

struct profile_writer {
    struct database *database;
    struct db_file file;
    struct profile_values summary;
    struct trace_db trace_db;
    TABLE_OF(struct run_text) hosts;
    /* Those of the process in hand. */
    TABLE_OF(struct process_sample) samples;
    /* For the next process that has none: processes come by rank, and those last. */
    uint32_t spare_rank;
};

static const struct db_kind profile_kind = {"profile.db", "prof", "_prof.db", SECTION_COUNT};

static void keep_sample(const struct process_sample *sample, void *data)
{
    struct profile_writer *writer = data;
    table_add(&writer->samples.table, sample);
}

static int compare_threads(const void *left, const void *right)
{
    const struct process_sample *a = left;
    const struct process_sample *b = right;
    return COMPARE(a->thread, b->thread);
}

static void add_sample(struct profile_values *values, const struct process_sample *sample)
{
    const struct db_columns *columns = values->columns;
    uint32_t context = values->contexts->of_leaf[sample->leaf];
    if (columns->of_metric[sample->metric])
        profile_values_add(values, context, columns->of_metric[sample->metric], sample->value);
    if (columns->memory_operations && is_memory_operation(sample->metric))
        profile_values_add(values, context, columns->memory_operations, sample->value);
}

/* Takes the samples from `*next` on that are of one thread. There may be none. */
static bool write_thread(struct profile_writer *writer, struct profile profile, uint32_t *next)
{
    struct database *database = writer->database;
    const struct process_sample *samples = writer->samples.at;
    uint32_t thread = *next < writer->samples.count ? samples[*next].thread : CCT_NO_THREAD;
    struct profile_values values;
    bool written = profile_values_init(&values, &database->contexts, &database->columns);
    if (written) {
        for (; *next < writer->samples.count && samples[*next].thread == thread; ++*next) {
            add_sample(&values, &samples[*next]);
            add_sample(&writer->summary, &samples[*next]);
        }
        written =
            profile_values_write(&values, &writer->file, &profile.place, database->value_counts);
    }
    profile_values_free(&values);
    profile.kind = ID_THREAD;
    profile.number = thread == CCT_NO_THREAD ? 0 : thread;
    return written && add_profile(database, profile);
}

static bool write_process(const struct process_view *view, void *data, struct cct_error *error)
{
    struct profile_writer *writer = data;
    const struct run_process *process = view->process;
    struct profile profile = {
        .rank = process->rank < 0 ? writer->spare_rank : (uint32_t)process->rank,
        .host = table_add(&writer->hosts.table, &(struct run_text){process->host})};
    writer->spare_rank = profile.rank + 1;

    writer->samples.count = 1;
    process_visit_samples(view, keep_sample, writer);
    qsort(writer->samples.at + 1, writer->samples.count - 1, sizeof *writer->samples.at,
          compare_threads);
    bool written = profile.host && !writer->samples.table.failed;
    uint32_t next = 1;
    do
        written = written && write_thread(writer, profile, &next);
    while (written && next < writer->samples.count);
    return written ? trace_db_add_process(&writer->trace_db, view, profile)
                   : cct_fail(error, "out of memory");
}

/* The profile that has all values, and every context; or NULL. */
static const struct profile *only_thread(const struct database *database)
{
    const struct profile *first = &database->profiles.at[database->profiles.count > 1];
    for (uint32_t i = 2; i < database->profiles.count; i++) {
        if (database->profiles.at[i].kind == ID_THREAD)
            return NULL;
    }
    return first->place.contexts == database->contexts.list.count ? first : NULL;
}

static bool write_summary(struct profile_writer *writer)
{
    struct database *database = writer->database;
    /* Values and statistics have the same ids, so one thread's bytes are the summary's too. */
    const struct profile *thread = only_thread(database);
    if (thread) {
        database->profiles.at[0].place = thread->place;
        return true;
    }
    /* A process that is still running may have lost a value since the tree was made. */
    for (uint32_t leaf = 1; leaf < database->run->leaves.count; leaf++)
        profile_values_touch(&writer->summary, database->contexts.of_leaf[leaf]);
    return profile_values_write(&writer->summary, &writer->file, &database->profiles.at[0].place,
                                NULL) ||
           cct_fail(database->error, "out of memory");
}

static uint32_t id_count(const struct profile *profile)
{
    return profile->kind == ID_GPUSTREAM ? 4 : 3;
}

static void put_id(struct db_file *file, enum id_kind kind, uint32_t logical, uint64_t physical)
{
    db_put(file, kind, 2);
    db_put(file, kind == ID_NODE ? IS_PHYSICAL : 0, 2);
    db_put(file, logical, 4);
    db_put(file, physical, 8);
}

static void put_tuple(struct profile_writer *writer, const struct profile *profile)
{
    struct db_file *file = &writer->file;
    /* HPCToolkit has a 32-bit host id here. */
    uint32_t host_id = (uint32_t)cct_hash_string(0, writer->hosts.at[profile->host].text);
    db_put(file, id_count(profile), TUPLE_HEADER);
    put_id(file, ID_NODE, profile->host - 1, host_id);
    put_id(file, ID_RANK, profile->rank, profile->rank);
    if (profile->kind == ID_GPUSTREAM)
        put_id(file, ID_GPUCONTEXT, profile->device, profile->device);
    put_id(file, profile->kind, profile->number, profile->number);
}

static void put_tables(struct profile_writer *writer)
{
    struct db_file *file = &writer->file;
    const struct profile *profiles = writer->database->profiles.at;
    uint32_t count = writer->database->profiles.count;
    db_begin_section(file, TUPLES);
    uint64_t tuple = file->at;
    for (uint32_t i = 1; i < count; i++)
        put_tuple(writer, &profiles[i]);
    db_end_section(file, TUPLES);

    db_begin_array(file, PROFILES, count, PROFILE_SIZE);
    for (uint32_t i = 0; i < count; i++) {
        db_put(file, profiles[i].place.values, 8);
        db_put(file, profiles[i].place.values_at, 8);
        db_put(file, profiles[i].place.contexts, 8);
        db_put(file, profiles[i].place.index_at, 8);
        db_put(file, i ? tuple : 0, 8);
        db_put(file, i ? 0 : IS_SUMMARY, 8);
        tuple += i ? TUPLE_HEADER + ID_SIZE * id_count(&profiles[i]) : 0;
    }
    db_end_section(file, PROFILES);
}

bool write_profile_db(struct database *database)
{
    struct profile_writer writer = {.database = database};
    if (!db_open(&writer.file, &profile_kind, database->directory, database->error))
        return false;
    bool ready = profile_values_init(&writer.summary, &database->contexts, &database->columns) &&
                 TABLE_INIT(writer.hosts, text) && LIST_INIT(writer.samples) &&
                 trace_db_open(&writer.trace_db, database);
    bool whole = ready ? processes_visit(database->run, write_process, &writer, database->error) &&
                             write_summary(&writer)
                       : cct_fail(database->error, "out of memory");
    if (whole)
        put_tables(&writer);
    whole &= trace_db_close(&writer.trace_db);
    profile_values_free(&writer.summary);
    table_free(&writer.hosts.table);
    table_free(&writer.samples.table);
    return db_close(&writer.file, database->error) && whole;
}
