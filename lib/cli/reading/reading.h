/* Opening a run for the commands that read one, and saying what is missing from it. */
#ifndef CLI_READING_READING_H
#define CLI_READING_READING_H

#include "lib/analysis/run/losses.h"
#include "lib/analysis/tree/live_run.h"
#include "lib/cli/reading/options.h"

struct reading {
    struct run run;
    struct call_paths paths;
    /* The metric that was asked for, or 0. */
    uint32_t metric;
    /* The first of the run's warnings that has not been printed; 0 until it is open. */
    uint32_t next_warning;
};

/* Each text is NULL unless it was given. */
struct reading_options {
    const char *metric;
    const char *ranks;
    const char *threads;
    /* As in struct run_options. */
    bool with_sites;
    bool is_brief;
};

/* clang-format off */
#define RANK_OPTION ADDING_OPTION("rank", 'R')
#define SEARCH_PATH_OPTION ADDING_OPTION("search-path", 'P')
#define SELECTION_OPTIONS RANK_OPTION, ADDING_OPTION("thread", 'T'), SEARCH_PATH_OPTION
#define READING_OPTIONS {"metric", required_argument, NULL, 'm'}, SELECTION_OPTIONS
/* clang-format on */
#define SELECTION_HELP                                                                             \
    "      --rank LIST      only these ranks, as in 0,3,8-15\n"                                    \
    "      --thread LIST    only these threads, which count from 0\n" SEARCH_PATH_HELP

/* For any option that next_option has just given. */
void take_reading_option(struct reading_options *options, int option);

/* False, after saying why, if a list is malformed. */
bool make_run_options(struct run_options *run_options, const struct reading_options *options);

/* `path` may be NULL. Prints warnings, and explains a failure. Close it either way. */
bool reading_open(struct reading *reading, const char *path, const struct reading_options *options);

/* Prints the warnings that have come since. Closing does so too. */
void reading_remark(struct reading *reading);
void reading_close(struct reading *reading);

/* The same in two steps, for a run that is followed. */
bool live_reading_open(struct live_run *live, const char *path,
                       const struct reading_options *options);
void remark_on_live_run(const struct live_run *live, const char *path);

/* Prints the warnings, and says if processes did not finish. */
void remark_on_files(const struct run *run);

/* The metric that has just this name; else the only one that it spells in any case; else 0. */
uint32_t metric_named(const struct run *run, const char *typed);

/* Gives 0 for a NULL name. False, after saying why, if the run has no such metric. */
bool choose_metric(const struct run *run, const char *name, uint32_t *metric);

/* For output that has no place of its own for them. */
void remark_on_losses(const struct run *run);

#endif
