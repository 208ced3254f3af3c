/* The options of the commands that read a run. */
#ifndef CLI_READING_OPTIONS_H
#define CLI_READING_OPTIONS_H

#include "lib/analysis/run/run.h"
#include "lib/cli/common/command.h"
#include "lib/cli/reading/fold_options.h"

/* Each text is NULL unless it was given. */
struct reading_options {
    const char *metric;
    /* A --metric before, in another spelling. Only a run can tell if the two mean the same. */
    const char *respelled_metric;
    const char *ranks;
    const char *threads;
    struct fold_options fold;
    /* As in struct run_options. */
    bool with_sites;
    const uint32_t *leaf_metrics;
    /* No file will be read a second time, so the indexes that would match it up can go. */
    bool is_read_once;
};

#define RANK_OPTION VALUE_OPTION("rank", 'R', VALUE_LIST)
#define SEARCH_PATH_OPTION VALUE_OPTION("search-path", 'P', VALUE_LIST)
#define SELECTION_OPTIONS RANK_OPTION, VALUE_OPTION("thread", 'T', VALUE_LIST), SEARCH_PATH_OPTION
#define READING_OPTIONS VALUE_OPTION("metric", 'm', VALUE_WORD), SELECTION_OPTIONS

#define SEARCH_PATH_HELP                                                                           \
    "      --search-path DIR\n"                                                                    \
    "                       look under DIR for binaries and debug files; repeatable\n"
#define SELECTION_HELP                                                                             \
    "      --rank LIST      only these ranks, as in 0,3,8-15\n"                                    \
    "      --thread LIST    only these threads, which count from 0\n" SEARCH_PATH_HELP

/* Puts those above, and FOLD_OPTIONS, into the struct reading_options at `data`. */
option_handler take_reading_option;

/* False, after saying why, if a list is malformed. */
bool make_run_options(struct run_options *run_options, const struct reading_options *options);

#endif
