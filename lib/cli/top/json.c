/* A snapshot as one line of JSON, whose nodes are streamed and name their parents. */
#include "lib/export/common/json.h"
#include "lib/cli/top/text.h"

#define PRECISION JSON_REAL_PRECISION(9)

/* Values of 0 are left out. NULL when memory is short. */
static json_t *json_of_values(const struct hotspots *hotspots, uint32_t node, bool as_rates)
{
    const struct sampler *sampler = hotspots->sampler;
    const struct sampled_values *values = &hotspots->values[node];
    json_t *object = json_object();
    for (enum column column = 0; column < COLUMNS; column++) {
        int64_t now = shown_value(values->now[column]);
        double growth = (double)now - (double)values->before[column];
        if (as_rates ? growth == 0 || sampler->seconds == 0 || column_is_level(sampler, column)
                     : now == 0)
            continue;
        json_t *value = as_rates ? json_real(growth / sampler->seconds) : json_integer(now);
        object = json_with_member(object, column_metric(sampler, column)->name, value);
    }
    return object;
}

static json_t *json_of_node(const struct hotspots *hotspots, uint32_t id)
{
    const struct node *node = &hotspots->tree.nodes.at[id];
    return json_pack(
        "{sI sI ss ss ss* so* so so}", "id", (json_int_t)id, "parent", (json_int_t)node->parent,
        "name", node->name, "kind", node_kind_name(node->kind), "file", node->file, "line",
        json_integer_if(node->file, node->line), "totals", json_of_values(hotspots, id, false),
        "rates", json_of_values(hotspots, id, true));
}

bool json_snapshot(const struct hotspots *hotspots)
{
    const struct sampler *sampler = hotspots->sampler;
    const struct live_census *census = &sampler->census;
    bool is_open = sampler->state != JOB_WAITING;
    double share = busy_meter_share(&sampler->busy, hotspots->shows_totals);
    bool whole = json_print(
        "{",
        json_pack("{ss sf s{sI sI sI} so* so so}", "state", job_state_name(sampler->state),
                  "seconds", sampler->seconds, "processes", "running", (json_int_t)census->running,
                  "finished", (json_int_t)census->finished, "gone", (json_int_t)census->gone,
                  "busy_share", share >= 0 ? json_real(share) : NULL, "totals",
                  is_open ? json_of_values(hotspots, 0, false) : json_object(), "rates",
                  is_open ? json_of_values(hotspots, 0, true) : json_object()),
        JSON_EMBED | PRECISION);
    fputs(", \"nodes\": [", stdout);
    for (uint32_t id = 1; whole && id < hotspots->tree.nodes.count; id++)
        whole = json_print(id > 1 ? ", " : "", json_of_node(hotspots, id), PRECISION);
    puts("]}");
    return whole;
}
