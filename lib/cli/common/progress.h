/* A bar on standard error, if that is a terminal and the work takes a while. */
#ifndef CLI_COMMON_PROGRESS_H
#define CLI_COMMON_PROGRESS_H

#include <stddef.h>

/* The bar is wiped when all are done. */
void show_progress(size_t done, size_t count);

#endif
