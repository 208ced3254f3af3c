/* What the commands say on standard error about a run that they read. */
#ifndef CLI_READING_REMARKS_H
#define CLI_READING_REMARKS_H

#include "lib/analysis/run/run.h"

/* Prints the warnings, and says if processes did not finish. */
void remark_on_files(const struct run *run);

/* The same, and says if the run in `path` has no GPU activity. */
void remark_on_run(const struct run *run, const char *path);

/* For output that has no place of its own for them. */
void remark_on_losses(const struct run *run);

#endif
