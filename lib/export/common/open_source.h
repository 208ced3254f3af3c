/* Opens a source file that debug information names. */
#ifndef EXPORT_COMMON_OPEN_SOURCE_H
#define EXPORT_COMMON_OPEN_SOURCE_H

#include <sys/types.h>

/* A descriptor; or -1 for what is no regular file, is empty, is over 64 MiB or cannot be read. */
int open_source(const char *path, off_t *size);

#endif
