/* Whether an existing database can be replaced with no loss to its user. */
#ifndef EXPORT_HPCTOOLKIT_OWNERSHIP_H
#define EXPORT_HPCTOOLKIT_OWNERSHIP_H

#include <limits.h>
#include <stdbool.h>

/* Finds a file, at any depth, that the export did not write, or that was changed after it. */
bool database_find_foreign(const char *directory, char foreign[PATH_MAX]);

#endif
