/* The steps that write the files of a database. */
#ifndef EXPORT_HPCTOOLKIT_WRITERS_H
#define EXPORT_HPCTOOLKIT_WRITERS_H

#include "lib/export/hpctoolkit/database.h"

bool write_meta_db(const struct database *database);
bool write_metrics_yaml(const struct database *database);

/* Writes trace.db in the same pass over the processes. */
bool write_profile_db(struct database *database);

/* Reads profile.db back. */
bool write_cct_db(const struct database *database);

#endif
