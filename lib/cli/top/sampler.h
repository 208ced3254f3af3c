/* Follows a job, and keeps each leaf's values now and at the sample before. */
#ifndef CLI_TOP_SAMPLER_H
#define CLI_TOP_SAMPLER_H

#include "lib/cli/top/busy_meter.h"

enum column {
    COLUMN_DEVICE,
    COLUMN_LAUNCHES,
    COLUMN_BYTES,
    COLUMN_MEMORY,
    /* The metric that the user chose, or else operations. */
    COLUMN_CHOSEN,
    COLUMNS
};

struct sampled_values {
    int64_t now[COLUMNS];
    int64_t before[COLUMNS];
};

enum job_state {
    JOB_WAITING,
    JOB_RUNNING,
    JOB_FINISHED,
    /* Every process is gone, and some did not finish. */
    JOB_KILLED,
};

/* Start with the first three set and the rest zeroed. It must not be moved. */
struct sampler {
    const char *path;
    const char *metric_name;
    struct run_options options;

    /* What follows `problem` has no meaning while the state is JOB_WAITING. */
    enum job_state state;
    /* Why there is no profile, or what last went wrong with one; or "". */
    struct cct_error problem;
    struct live_run live;
    struct live_census census;
    struct busy_meter busy;
    uint32_t metrics[COLUMNS];
    TABLE_OF(struct live_row) rows;
    /* One for each of the run's leaves. */
    TABLE_OF(struct sampled_values) leaves;
    /* How many runs have been opened. */
    uint32_t runs;
    uint64_t sampled_ns;
    /* Since the sample before; 0 after the first. */
    double seconds;
};

/* False when memory is short. A profile that is not there yet is no failure. */
bool sampler_take(struct sampler *sampler);
void sampler_close(struct sampler *sampler);

const char *job_state_name(enum job_state state);

/* Whether the column holds a level, such as live memory, whose rate would say little. */
bool column_is_level(const struct sampler *sampler, enum column column);

static inline const struct run_metric *column_metric(const struct sampler *sampler,
                                                     enum column column)
{
    return &sampler->live.run.metrics.at[sampler->metrics[column]];
}

/* False once it is known that the run lacks the metric that the user chose. */
static inline bool sampler_has_metric(const struct sampler *sampler)
{
    return sampler->state == JOB_WAITING ||
           (sampler->metrics[COLUMN_CHOSEN] && !column_metric(sampler, COLUMN_CHOSEN)->absent);
}

static inline bool job_has_ended(const struct sampler *sampler)
{
    return sampler->state > JOB_RUNNING;
}

#endif
