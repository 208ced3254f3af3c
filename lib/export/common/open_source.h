/* Opens a source file that debug information or a Python frame names. */
#ifndef EXPORT_COMMON_OPEN_SOURCE_H
#define EXPORT_COMMON_OPEN_SOURCE_H

#include "lib/analysis/run/run.h"

#include <sys/types.h>

/*
 * A descriptor; or -1 for what is no regular file, is empty, is over 64 MiB or cannot be read. A
 * notebook's cell comes from the run. `path` is from its string pool.
 */
int open_source(const struct run *run, const char *path, off_t *size);

#endif
