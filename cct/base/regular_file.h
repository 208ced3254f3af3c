/* Opens a file for reading whose name came from a user or from a profile, and may be anything. */
#ifndef CCT_BASE_REGULAR_FILE_H
#define CCT_BASE_REGULAR_FILE_H

#include <sys/stat.h>

/* A descriptor, or -1 with the cause. It never opens a device, and never waits on a pipe. */
int cct_open_regular(const char *path, struct stat *status, const char **cause);

#endif
