/* Takes a consistent copy of the tables out of a profile's chunks. */
#include "cct/read/reader.h"

#include "cct/format/secrets.h"
#include "cct/read/validate.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLANK_RECORDS = 2,
    /* Address 0 is a frame like any other. */
    BLANK_FRAMES = 256,
    MAX_PATH_LENGTH = 16384,
    /* A chain of handovers has no bound. Past this, a writer's longest path might not fit below. */
    MAX_CREATOR_DEPTH = 8000,
};

/*
 * A writer publishes what a record refers to before the record. Reading the counts in the opposite
 * order, and the size last, therefore gives tables that hold all that they refer to.
 */
static void copy_header(struct cct_header *copy, const struct cct_header *live)
{
    *copy = (struct cct_header){.version = live->version,
                                .first_chunk = live->first_chunk,
                                .pid = live->pid,
                                .rank = live->rank,
                                .start_unix_ns = live->start_unix_ns,
                                .start_monotonic_ns = live->start_monotonic_ns};
    atomic_init(&copy->finished, live->finished);
    atomic_init(&copy->end_monotonic_ns, live->end_monotonic_ns);
    for (int loss = 0; loss < CCT_MAX_LOSSES; loss++)
        atomic_init(&copy->losses[loss], live->losses[loss]);
    for (int place = CCT_TABLE_COUNT; place-- > 0;)
        atomic_init(&copy->counts[cct_table_at(place)], live->counts[cct_table_at(place)]);
    atomic_init(&copy->size, live->size);
}

static bool resize(void *array, size_t count, size_t size)
{
    void **pointer = array;
    void *resized = realloc(*pointer, count * size);
    *pointer = resized ? resized : *pointer;
    return resized != NULL;
}

static bool make_room(struct cct_profile *profile, enum cct_table table, uint32_t count)
{
    uint32_t before = profile->capacities[table];
    if (count <= before)
        return true;
    count = count / 2 < before && before < UINT32_MAX / 2 ? 2 * before : count;
    if (!resize(&profile->tables[table], count, cct_record_size(table)) ||
        (table == CCT_FRAMES && !resize(&profile->links, count, sizeof *profile->links)) ||
        (table == CCT_ATTRIBUTES && !resize(&profile->traits, count, sizeof *profile->traits)))
        return false;
    profile->capacities[table] = count;
    return true;
}

static bool is_blank(const struct cct_mapping *mapping, enum cct_table table, uint32_t index)
{
    static const unsigned char blank[CCT_LARGEST_RECORD];
    unsigned char record[CCT_LARGEST_RECORD];
    cct_mapping_copy(mapping, table, index, index + 1, record);
    return memcmp(record, blank, cct_record_size(table)) == 0;
}

/*
 * No writer ends a table with a run of blank records. It shows a lost chunk, pages that never
 * reached the disk, or a count that reaches into a hole, and does so before anything is allocated.
 */
static bool has_all_records(const struct cct_mapping *mapping, enum cct_table table, uint64_t count)
{
    if (count >= UINT32_MAX || count > mapping->tables[table].records)
        return false;
    uint32_t run = table == CCT_FRAMES ? BLANK_FRAMES : BLANK_RECORDS;
    uint32_t blank = 0;
    while (count > run && blank < run && is_blank(mapping, table, (uint32_t)count - 1 - blank))
        blank++;
    return blank < run;
}

static bool copy_new_records(struct cct_profile *profile, enum cct_table table,
                             struct cct_error *error)
{
    uint64_t count = profile->header.counts[table];
    uint32_t known = profile->counts[table];
    if (known && count <= known)
        return true;
    if (!cct_mapping_unpack(&profile->mapping, table, error))
        return false;
    if (!has_all_records(&profile->mapping, table, count))
        return profile->mapping.gap
                   ? cct_fail(error, CCT_BAD_CHUNK, profile->mapping.gap)
                   : cct_fail(error, "damaged: table %d lacks some of its records", table);
    /* The spare record is the zero record of an empty table, and ends an unfinished string. */
    if (!make_room(profile, table, (uint32_t)count + 1))
        return cct_fail(error, "out of memory");
    unsigned char *records = profile->tables[table];
    size_t size = cct_record_size(table);
    cct_mapping_copy(&profile->mapping, table, known, (uint32_t)count, records + known * size);
    memset(records + count * size, 0, size);
    profile->counts[table] = count ? (uint32_t)count : 1;
    return true;
}

/* A timeline stays in the mapping, and damage to it costs no totals. */
static void leave_timeline(struct cct_profile *profile)
{
    uint64_t mapped = profile->mapping.tables[CCT_INTERVALS].records;
    profile->has_damaged_timeline =
        profile->mapping.gap || profile->header.counts[CCT_INTERVALS] > mapped;
    if (profile->has_damaged_timeline)
        profile->header.counts[CCT_INTERVALS] = 0;
}

/* Older writers masked nothing. The result moves to the end of the old text, so that the table's
 * next string stays in place. */
static void mask_command(struct cct_profile *profile, uint32_t first)
{
    struct cct_property *properties = profile->tables[CCT_PROPERTIES];
    char *strings = profile->tables[CCT_STRINGS];
    for (uint32_t i = first; i < profile->counts[CCT_PROPERTIES]; i++) {
        if (strcmp(strings + properties[i].key, "command") != 0)
            continue;
        char *text = strings + properties[i].value;
        size_t size = strlen(text);
        size_t kept = strnlen(text, CCT_COMMAND_SIZE - 1);
        text[kept] = '\0';
        cct_mask_command(text, kept);
        size_t spare = size - strlen(text);
        memmove(text + spare, text, size - spare);
        memset(text, ' ', spare);
        properties[i].value += (cct_string)spare;
    }
}

/* It takes its creator's callers, and keeps its own thread. */
static void link_handover(struct cct_link *links, cct_handle handle, cct_handle creator)
{
    if (creator && links[creator].depth <= MAX_CREATOR_DEPTH) {
        links[handle].parent = creator;
        links[handle].depth = links[creator].depth + 1;
    }
}

static bool link_trace(struct cct_profile *profile, const struct cct_trace *trace)
{
    struct cct_link *links = profile->links;
    for (cct_handle handle = trace->first; handle < trace->first + trace->slots; handle++) {
        cct_handle parent = handle == trace->first ? trace->caller : handle - 1;
        links[handle] = (struct cct_link){parent, links[parent].depth + 1, links[parent].thread};
        if (cct_frame_kind(profile->frames[handle]) == CCT_FRAME_THREAD)
            links[handle].thread = (uint32_t)profile->frames[handle];
        if (cct_frame_kind(profile->frames[handle]) == CCT_FRAME_HANDOVER)
            link_handover(links, handle, cct_handover_creator(profile->frames[handle]));
        if (links[handle].depth > MAX_PATH_LENGTH)
            return false;
    }
    return true;
}

static uint32_t first_new(const uint32_t known[CCT_TABLE_COUNT], enum cct_table table)
{
    return known[table] ? known[table] : 1;
}

/* Works out what the file leaves implicit, for the checked records past the `known` counts. */
static bool derive(struct cct_profile *profile, const uint32_t known[CCT_TABLE_COUNT],
                   struct cct_error *error)
{
    const uint32_t *counts = profile->counts;
    profile->links[0] = (struct cct_link){.thread = CCT_NO_THREAD};
    for (uint32_t i = first_new(known, CCT_TRACES); i < counts[CCT_TRACES]; i++) {
        if (!link_trace(profile, &profile->traces[i]))
            return cct_fail(error, "damaged: a path is over %d frames deep", MAX_PATH_LENGTH);
    }
    profile->traits[0] = 0;
    for (uint32_t i = first_new(known, CCT_ATTRIBUTES); i < counts[CCT_ATTRIBUTES]; i++) {
        const struct cct_attribute *attribute = &profile->attributes[i];
        profile->traits[i] = attribute->kind == CCT_TRAITS ? (uint32_t)attribute->value
                                                           : profile->traits[attribute->rest];
    }
    return true;
}

bool cct_profile_refresh(struct cct_profile *profile, struct cct_error *error)
{
    uint32_t known[CCT_TABLE_COUNT];
    memcpy(known, profile->counts, sizeof known);
    copy_header(&profile->header, profile->mapping.header);
    bool read = cct_mapping_extend(&profile->mapping, profile->header.size, error);
    for (enum cct_table table = 0; read && table < CCT_TABLE_COUNT; table++)
        read = table == CCT_INTERVALS || copy_new_records(profile, table, error);
    leave_timeline(profile);
    read = read && cct_validate(profile, known, error) && derive(profile, known, error);
    if (!read) {
        memcpy(profile->counts, known, sizeof known);
        return false;
    }
    mask_command(profile, known[CCT_PROPERTIES]);
    bool has_new_metrics = known[CCT_METRICS] != profile->counts[CCT_METRICS];
    for (int id = 1; has_new_metrics && id < CCT_METRIC_COUNT; id++)
        profile->builtins[id] = cct_profile_metric(profile, cct_builtin_metrics[id].name);
    return true;
}

bool cct_profile_open(struct cct_profile *profile, struct cct_place place, struct cct_error *error)
{
    memset(profile, 0, sizeof *profile);
    if (cct_mapping_open(&profile->mapping, place, error) && cct_profile_refresh(profile, error) &&
        cct_mapping_verify(&profile->mapping, CCT_MAIN_CHECKSUM, error))
        return true;
    cct_profile_free(profile);
    return false;
}

void cct_profile_check_timeline(struct cct_profile *profile)
{
    struct cct_error error;
    if (cct_mapping_verify(&profile->mapping, CCT_TIMELINE_CHECKSUM, &error) &&
        cct_mapping_unpack(&profile->mapping, CCT_INTERVALS, &error))
        return;
    profile->has_damaged_timeline = true;
    profile->header.counts[CCT_INTERVALS] = 0;
}

bool cct_profile_read(struct cct_profile *profile, struct cct_place place, struct cct_error *error)
{
    bool opened = cct_profile_open(profile, place, error);
    cct_mapping_close(&profile->mapping);
    return opened;
}

void cct_profile_free(struct cct_profile *profile)
{
    for (int table = 0; table < CCT_TABLE_COUNT; table++)
        free(profile->tables[table]);
    free(profile->links);
    free(profile->traits);
    cct_mapping_close(&profile->mapping);
    memset(profile, 0, sizeof *profile);
}

const char *cct_profile_property(const struct cct_profile *profile, const char *key)
{
    for (uint32_t i = profile->counts[CCT_PROPERTIES] - 1; i > 0; i--) {
        if (strcmp(profile->strings + profile->properties[i].key, key) == 0)
            return profile->strings + profile->properties[i].value;
    }
    return "";
}

uint32_t cct_profile_metric(const struct cct_profile *profile, const char *name)
{
    for (uint32_t i = 1; i < profile->counts[CCT_METRICS]; i++) {
        if (strcmp(profile->strings + profile->metrics[i].name, name) == 0)
            return i;
    }
    return 0;
}
