/* An HPCToolkit database of version 4 while it is written. */
#ifndef EXPORT_HPCTOOLKIT_DATABASE_H
#define EXPORT_HPCTOOLKIT_DATABASE_H

#include "lib/export/hpctoolkit/functions.h"
#include "lib/export/hpctoolkit/profile_values.h"

#define DATABASE_SIGNATURE "Written by gpucct export"
/* In meta.db: past its tag, the places of its eight sections, and two pointers. */
#define DATABASE_SIGNATURE_OFFSET (16 + 8 * 16 + 2 * 8)

/* The format fixes these numbers. */
enum id_kind {
    ID_SUMMARY,
    ID_NODE,
    ID_RANK,
    ID_THREAD,
    ID_GPUDEVICE,
    ID_GPUCONTEXT,
    ID_GPUSTREAM,
    ID_CORE,
    ID_KIND_COUNT,
};

/* A thread or a stream. The first four fields tell it from every other. */
struct profile {
    uint32_t rank;
    /* ID_THREAD or ID_GPUSTREAM, and its number. */
    enum id_kind kind;
    uint32_t number;
    uint32_t device;
    uint32_t host;
    struct values_place place;
    /* Where a stream's samples lie in trace.db. */
    uint64_t trace_db_at;
    uint64_t trace_db_end;
};

struct database {
    const char *directory;
    struct run *run;
    struct cct_error *error;
    struct contexts contexts;
    struct db_columns columns;
    struct functions functions;
    /* Numbered as in the database, where 0 is the summary. Filled along with profile.db. */
    TABLE_OF(struct profile) profiles;
    /* For each context, how many values those profiles have there, without the summary. */
    uint64_t *value_counts;
};

/* Where processes share a rank, a later one's threads and streams take the next free numbers. */
static inline bool add_profile(struct database *database, struct profile profile)
{
    while (table_find(&database->profiles.table, &profile))
        profile.number++;
    return table_add(&database->profiles.table, &profile) != 0;
}

#endif
