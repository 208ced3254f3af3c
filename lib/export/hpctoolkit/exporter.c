/* The exporter of HPCToolkit databases: lays the run out, and writes each file in turn. */
#include "lib/export/common/exporter.h"
#include "lib/export/common/changed_sources.h"
#include "lib/export/hpctoolkit/ownership.h"
#include "lib/export/hpctoolkit/writers.h"

#include <stdlib.h>

static bool lay_out(struct database *database, const struct export_request *request)
{
    struct run *run = database->run;
    warn_of_changed_sources(run, request->tree);
    if (!contexts_build(&database->contexts, request->tree, run))
        return false;
    database->value_counts = calloc(database->contexts.list.count, sizeof(uint64_t));
    return database->value_counts && TABLE_INIT(database->profiles, device) &&
           db_columns_build(&database->columns, run, request->metric) &&
           functions_build(&database->functions, &database->contexts, run);
}

static bool copy_sources(struct database *database)
{
    for (uint32_t i = 1; i < database->functions.files.count; i++) {
        if (!source_copy(database->run, &database->functions.files.at[i], database->directory,
                         database->error))
            return false;
    }
    return true;
}

static bool fill_database(const char *directory, const struct export_request *request,
                          struct cct_error *error)
{
    struct database database = {.directory = directory, .run = request->run, .error = error};
    bool filled = (lay_out(&database, request) || cct_fail(error, "out of memory")) &&
                  copy_sources(&database) && write_meta_db(&database) &&
                  write_metrics_yaml(&database) && write_profile_db(&database) &&
                  write_cct_db(&database) &&
                  (!run_out_of_memory(request->run) || cct_fail(error, "out of memory"));
    contexts_free(&database.contexts);
    db_columns_free(&database.columns);
    functions_free(&database.functions);
    table_free(&database.profiles.table);
    free(database.value_counts);
    return filled;
}

const struct exporter hpctoolkit_exporter = {
    .name = "hpctoolkit",
    .summary = "a database for hpcviewer and Hatchet, with every metric and thread",
    .kind.signature = DATABASE_SIGNATURE,
    .kind.signature_offset = DATABASE_SIGNATURE_OFFSET,
    .suffix = ".hpctoolkit",
    .fill = fill_database,
    .kind.signed_file = "meta.db",
    .kind.find_foreign = database_find_foreign,
};
