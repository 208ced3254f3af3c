/* Opening a run for the commands that read one, and saying what is missing from it. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "lib/analysis/call_paths.h"

struct reading {
    struct run run;
    struct call_paths paths;
    /* The metric that was asked for, or 0. */
    uint32_t metric;
};

/* `path` and `metric` may be NULL. Prints warnings, and explains a failure. Close it either way. */
bool reading_open(struct reading *reading, const char *path, const char *metric);
void reading_close(struct reading *reading);

/* False, after saying why, for a metric that the run's sources do not have. */
bool check_present(const struct run *run, uint32_t metric);

struct loss {
    const char *key;
    const char *text;
    uint64_t count;
};

enum {
    LOSS_KINDS = CCT_LOSS_COUNT + 1
};

void list_losses(const struct run *run, struct loss losses[LOSS_KINDS]);

/* For output that has no place of its own for them. */
void remark_on_losses(const struct run *run);

#endif
