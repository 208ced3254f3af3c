/* Opens a run for the commands that read one. */
#ifndef CLI_READING_READING_H
#define CLI_READING_READING_H

#include "lib/analysis/live/live_run.h"
#include "lib/cli/reading/options.h"

struct reading {
    struct run run;
    struct call_paths paths;
    /* The metric that was asked for, or 0. */
    uint32_t metric;
    /* The first of the run's warnings that has not been printed; 0 until it is open. */
    uint32_t next_warning;
};

/* `path` may be NULL. Prints warnings, and explains a failure. Close it either way. */
bool reading_open(struct reading *reading, const char *path, const struct reading_options *options);

/* Prints the warnings that have come since. Closing does so too. */
void reading_remark(struct reading *reading);
void reading_close(struct reading *reading);

/* The same for a run that is followed. It leaves the remarks until its values have been read. */
bool live_reading_open(struct live_run *live, const char *path,
                       const struct reading_options *options);
void remark_on_live_run(const struct live_run *live, const char *path);

#endif
