/* Tells whether an existing export is as gpucct wrote it, or the user has changed it. */
#ifndef EXPORT_COMMON_UNCHANGED_H
#define EXPORT_COMMON_UNCHANGED_H

#include "lib/export/common/exporter.h"

/* Notes on a whole export what it holds, where the file system allows. `out` is open to read. */
void export_store_checksum(FILE *out);

/* For a regular file that has the exporter's signature. */
bool export_is_unchanged(const char *path, const struct exporter *exporter,
                         const struct export_request *request);

#endif
