/* The file that a merge writes, and when that may replace an earlier one. */
#ifndef CLI_MERGE_MERGE_OUTPUT_H
#define CLI_MERGE_MERGE_OUTPUT_H

#include "lib/cli/output/atomic_output.h"

#include <sys/stat.h>

/* It points into itself, and so must not move. */
struct merge_output {
    struct atomic_output file;
    /* For the caller to fill and to free. Beginning the file adds an earlier result's members. */
    struct listing listing;
    const char *ranks;
    /* The existing output, once it is among them. */
    struct stat existing;
};

void merge_output_init(struct merge_output *output, const char *path, bool force,
                       const char *ranks);

#endif
