/* Tells an earlier export from one that the user has changed since. */
#ifndef EXPORT_COMMON_UNCHANGED_H
#define EXPORT_COMMON_UNCHANGED_H

#include "lib/export/common/exporter.h"

/* Notes on a whole export what it holds, where the file system allows. `out` is open to read. */
void export_seal(FILE *out);

/* For a regular file that has the exporter's signature. */
bool export_is_unchanged(const char *path, const struct exporter *exporter,
                         const struct export_request *request);

#endif
