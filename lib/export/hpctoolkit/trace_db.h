/* Writes trace.db: for each stream, which operation it ran from when. */
#ifndef EXPORT_HPCTOOLKIT_TRACE_DB_H
#define EXPORT_HPCTOOLKIT_TRACE_DB_H

#include "lib/analysis/process/processes.h"
#include "lib/export/hpctoolkit/database.h"

struct stream_operation {
    uint32_t device;
    uint32_t stream;
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t context;
};

struct trace_db {
    struct database *database;
    /* Opened by the first operation, so that a run without a timeline has no such file. */
    struct db_file file;
    uint64_t first_ns;
    uint64_t last_ns;
    /* Those of the process in hand. */
    TABLE_OF(struct stream_operation) operations;
};

/* Close it whether or not this succeeds. */
bool trace_db_open(struct trace_db *trace_db, struct database *database);

/* Adds a profile and a line for each stream, with the host and rank of `process`. */
bool trace_db_add_process(struct trace_db *trace_db, const struct process_view *view,
                          struct profile process);
bool trace_db_close(struct trace_db *trace_db);

#endif
