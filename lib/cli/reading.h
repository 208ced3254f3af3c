/* Opening a run for the commands that read one, and saying what is missing from it. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "lib/analysis/live_run.h"

struct reading {
    struct run run;
    struct call_paths paths;
    /* The metric that was asked for, or 0. */
    uint32_t metric;
};

/* `path` and `metric` may be NULL. Prints warnings, and explains a failure. Close it either way. */
bool reading_open(struct reading *reading, const char *path, const char *metric);
void reading_close(struct reading *reading);

/* The same in two steps, for a run that is followed. */
bool live_reading_open(struct live_run *live, const char *path);
void remark_on_live_run(const struct live_run *live, const char *path);

/* Gives 0 for a NULL name. False, after saying why, if the run has no such metric. */
bool choose_metric(const struct run *run, const char *name, uint32_t *metric);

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
