/* Chooses an export's metrics, and spends memory only on those that have values. */
#include "lib/export/common/columns.h"

#include <stdlib.h>

bool columns_build(struct columns *columns, const struct tree *tree, column_function *compute)
{
    const struct run *run = tree->run;
    *columns = (struct columns){.at = calloc(run->metrics.count, sizeof *columns->at)};
    bool *sampled = columns->at ? calloc(run->metrics.count, sizeof *sampled) : NULL;
    bool built = sampled != NULL;
    for (uint32_t i = 1; built && i < run->samples.count; i++)
        sampled[run->samples.at[i].metric] = true;
    for (uint32_t id = 1; built && id < run->metrics.count; id++) {
        if (run->metrics.at[id].absent)
            continue;
        int64_t *values = sampled[id] ? compute(tree, id) : NULL;
        columns->at[columns->count++] = (struct column){&run->metrics.at[id], values};
        built = values || !sampled[id];
    }
    free(sampled);
    return built;
}

void columns_free(struct columns *columns)
{
    for (uint32_t i = 0; i < columns->count; i++)
        free(columns->at[i].values);
    free(columns->at);
}

uint32_t leading_metric(const struct export_request *request)
{
    const struct run *run = request->run;
    if (request->metric)
        return request->metric;
    if (run_total(run, CCT_M_DEVICE_NS) != 0)
        return CCT_M_DEVICE_NS;
    for (uint32_t id = 1; run_total(run, CCT_M_OPERATIONS) == 0 && id < run->metrics.count; id++) {
        if (run_total(run, id) != 0 && metric_adds_up(&run->metrics.at[id]))
            return id;
    }
    return CCT_M_OPERATIONS;
}

void warn_if_zero(struct run *run, uint32_t metric)
{
    if (run_total(run, metric) == 0)
        run_warn(run, pool_format(&run->strings,
                                  "%s is 0 throughout this run; choose another with --metric",
                                  run->metrics.at[metric].name));
}
