/* Reads the counters straight from the mapped files; only new rows need any naming. */
#include "lib/cli/top/sampler.h"

#include "cct/base/clock.h"
#include "lib/cli/reading/metric.h"
#include "lib/common/directory/listing.h"

#include <string.h>
#include <unistd.h>

const char *job_state_name(enum job_state state)
{
    static const char *const names[] = {"waiting", "running", "finished", "killed"};
    return names[state];
}

bool column_is_level(const struct sampler *sampler, enum column column)
{
    const struct run_metric *metric = column_metric(sampler, column);
    return metric->combine != CCT_SUM || strstr(metric->name, "live_bytes");
}

static void keep_row(const struct live_row *row, void *sampler)
{
    table_add(&((struct sampler *)sampler)->rows.table, row);
}

static void add_row(struct sampler *sampler, const struct live_row *row)
{
    int64_t *values = sampler->leaves.at[row->leaf].now;
    for (enum column column = 0; column < COLUMNS; column++)
        cct_row_combine(row->metrics, row->row, sampler->metrics[column],
                        column_metric(sampler, column)->combine, &values[column]);
}

/* Returns whether any value has moved. */
static bool read_rows(struct sampler *sampler)
{
    for (uint32_t leaf = 1; leaf < sampler->leaves.count; leaf++) {
        struct sampled_values *values = &sampler->leaves.at[leaf];
        for (enum column column = 0; column < COLUMNS; column++) {
            values->before[column] = values->now[column];
            values->now[column] = cct_empty_value(column_metric(sampler, column)->combine);
        }
    }
    for (uint32_t i = 1; i < sampler->rows.count; i++)
        add_row(sampler, &sampler->rows.at[i]);
    for (uint32_t leaf = 1; leaf < sampler->leaves.count; leaf++) {
        const struct sampled_values *values = &sampler->leaves.at[leaf];
        if (memcmp(values->now, values->before, sizeof values->now) != 0)
            return true;
    }
    return false;
}

static void read_busy_time(struct sampler *sampler)
{
    int64_t busy_ns = 0;
    for (uint32_t i = 1; i < sampler->rows.count; i++)
        cct_row_combine(sampler->rows.at[i].metrics, sampler->rows.at[i].row, CCT_M_BUSY_NS,
                        CCT_SUM, &busy_ns);
    if (!sampler->live.run.metrics.at[CCT_M_BUSY_NS].absent)
        busy_meter_read(&sampler->busy, busy_ns, sampler->census.span, sampler->seconds);
}

static void choose_metrics(struct sampler *sampler)
{
    const char *name = sampler->metric_name;
    const uint32_t metrics[COLUMNS] = {
        CCT_M_DEVICE_NS, CCT_M_LAUNCHES, CCT_M_COPY_BYTES, CCT_M_LIVE_BYTES,
        name ? metric_named(&sampler->live.run, name) : CCT_M_OPERATIONS};
    memcpy(sampler->metrics, metrics, sizeof metrics);
}

static bool sample_open_run(struct sampler *sampler)
{
    /* The census comes first, so that the values of a job that has ended are its last. */
    struct live_census at_first = live_run_census(&sampler->live);
    live_run_catch_up(&sampler->live, keep_row, sampler, &sampler->problem);
    sampler->census = live_run_census(&sampler->live);
    while (sampler->leaves.count < sampler->live.run.leaves.count) {
        if (!table_add(&sampler->leaves.table, &(struct sampled_values){0}))
            return false;
    }
    uint64_t now = cct_now_ns();
    sampler->seconds =
        sampler->sampled_ns ? (double)(now - sampler->sampled_ns) / CCT_NS_PER_SECOND : 0;
    sampler->sampled_ns = now;
    choose_metrics(sampler);
    read_busy_time(sampler);
    bool has_moved = read_rows(sampler) && sampler->seconds > 0;
    /* A process in another container cannot be seen, but its counters can. */
    if (at_first.running || sampler->census.running || (sampler->census.gone && has_moved))
        sampler->state = JOB_RUNNING;
    else
        sampler->state = sampler->census.gone ? JOB_KILLED : JOB_FINISHED;
    return !sampler->rows.table.failed;
}

/* As by `run --force`. A run that was only moved or removed stays on the screen. */
static bool is_replaced(const struct sampler *sampler)
{
    if (!job_has_ended(sampler) ||
        access(sampler->live.run.process_list.at[1].place.path, F_OK) == 0)
        return false;
    struct listing listing = {0};
    struct cct_error error;
    bool has_profile = list_profiles(&listing, sampler->path, &error);
    listing_free(&listing);
    return has_profile;
}

bool sampler_take(struct sampler *sampler)
{
    if (is_replaced(sampler)) {
        sampler_close(sampler);
        *sampler = (struct sampler){sampler->path, sampler->metric_name, sampler->options,
                                    .runs = sampler->runs};
    }
    if (sampler->state != JOB_WAITING)
        return sample_open_run(sampler);
    if (!live_run_open(&sampler->live, sampler->path, &sampler->options, &sampler->problem)) {
        live_run_close(&sampler->live);
        return true;
    }
    sampler->problem.text[0] = '\0';
    sampler->state = JOB_RUNNING;
    sampler->runs++;
    return LIST_INIT(sampler->rows) && LIST_INIT(sampler->leaves) && sample_open_run(sampler);
}

void sampler_close(struct sampler *sampler)
{
    if (sampler->state != JOB_WAITING)
        live_run_close(&sampler->live);
    table_free(&sampler->rows.table);
    table_free(&sampler->leaves.table);
}
