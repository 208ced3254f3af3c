/* A run that is followed while it goes on: named as in reports, with its rows left in the files. */
#ifndef ANALYSIS_LIVE_LIVE_RUN_H
#define ANALYSIS_LIVE_LIVE_RUN_H

#include "cct/read/row_metrics.h"
#include "cct/write/own_profile.h"
#include "lib/analysis/tree/call_paths.h"
#include "lib/common/job/identity.h"

#include <time.h>

/* Both pointers last until the run is closed. */
struct live_row {
    const struct cct_row *row;
    /* Numbered as the run numbers them, and without those that the row's source cannot have. */
    const struct cct_row_metrics *metrics;
    uint32_t leaf;
};

/* It must not be moved. Close it whether or not opening it succeeds. */
struct live_run {
    /* It has no samples, and its totals are those at the moment when it was opened. */
    struct run run;
    struct call_paths paths;
    struct path_builder *builder;
    struct live_file *files;
    struct live_file **last_file;
    /* Those that have been seen, without their directories. */
    TABLE_OF(struct cct_place) places;
    /* Of the processes that were taken. */
    TABLE_OF(struct identity) identities;
    struct cct_arena arena;
    /* Where further processes may appear, or NULL; and when that last changed. */
    char *directory;
    struct timespec changed;
};

/* `path` is a run's directory or one of its files. */
bool live_run_open(struct live_run *live, const char *path, const struct run_options *options,
                   struct cct_error *error);

/* For the profiled process itself: a run with no file yet, and the way to add its own. */
bool live_run_begin(struct live_run *live);
bool live_run_add_own(struct live_run *live, const struct cct_store *store,
                      struct cct_error *error);

void live_run_close(struct live_run *live);

typedef void live_row_visitor(const struct live_row *row, void *data);

/* Visits each row that no earlier call has, once it is named. False if a file failed meanwhile. */
bool live_run_catch_up(struct live_run *live, live_row_visitor *visit, void *data,
                       struct cct_error *error);

/* What busy time is a share of, as of the last catching up. */
struct live_span {
    /* As in struct process_time. */
    int64_t device_wall_ns;
    /* The latest end of an operation, in Unix time. */
    int64_t until_ns;
    /* With busy time, and added up over the processes that are running. */
    uint32_t devices;
    /* Some of those have work whose device time is still to come. */
    bool has_work_in_flight;
};

struct live_census {
    /* One on another host counts as running until it finishes. */
    uint32_t running;
    uint32_t finished;
    /* It has ended without finishing its profile. */
    uint32_t gone;
    /* Operations and device records. */
    uint64_t dropped;
    struct live_span span;
};

struct live_census live_run_census(const struct live_run *live);

#endif
