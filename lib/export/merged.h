/* Writes one profile that holds others whole, with the names of their frames. */
#ifndef EXPORT_MERGED_H
#define EXPORT_MERGED_H

#include "lib/analysis/load/load.h"

/* Loads the listed profiles into a run that run_init has made, and writes them to an empty file
 * that is open for reading too. */
bool merged_write(int fd, struct run *run, const struct listing *listing, struct cct_error *error);

#endif
