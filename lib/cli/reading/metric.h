/* The metric that --metric, or a rule, names. */
#ifndef CLI_READING_METRIC_H
#define CLI_READING_METRIC_H

#include "lib/cli/reading/options.h"

/* The metric that has just this name; else the only one that it spells in any case; else 0. */
uint32_t metric_named(const struct run *run, const char *typed);

/* Gives 0 for a NULL name. False, after saying why, if the run has no such metric. */
bool choose_metric(const struct run *run, const struct reading_options *options, const char *name,
                   uint32_t *metric);

#endif
