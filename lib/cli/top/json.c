/* A snapshot as one line of JSON, whose nodes are streamed and name their parents. */
#include "lib/export/common/json.h"
#include "lib/cli/top/text.h"

#define PRECISION JSON_REAL_PRECISION(9)

/* Values of 0 are left out. NULL when memory is short. */
static json_t *json_of_values(const struct board *board, uint32_t node, bool as_rates)
{
    const struct sampler *sampler = board->sampler;
    const struct readings *readings = &board->values[node];
    json_t *object = json_object();
    for (enum column column = 0; column < COLUMNS; column++) {
        int64_t now = shown_value(readings->now[column]);
        double growth = (double)now - (double)readings->before[column];
        if (as_rates ? growth == 0 || sampler->seconds == 0 || column_is_level(sampler, column)
                     : now == 0)
            continue;
        json_t *value = as_rates ? json_real(growth / sampler->seconds) : json_integer(now);
        object = json_with_member(object, column_metric(sampler, column)->name, value);
    }
    return object;
}

static json_t *json_of_node(const struct board *board, uint32_t id)
{
    const struct node *node = &board->tree.nodes.at[id];
    return json_pack("{sI sI ss ss ss* so* so so}", "id", (json_int_t)id, "parent",
                     (json_int_t)node->parent, "name", node->name, "kind",
                     node_kind_name(node->kind), "file", node->file, "line",
                     json_integer_if(node->file, node->line), "totals",
                     json_of_values(board, id, false), "rates", json_of_values(board, id, true));
}

bool json_snapshot(const struct board *board)
{
    const struct sampler *sampler = board->sampler;
    const struct live_census *census = &sampler->census;
    bool is_open = sampler->state != JOB_WAITING;
    bool whole = json_print(
        "{",
        json_pack("{ss sf s{sI sI sI} so so}", "state", job_state_name(sampler->state), "seconds",
                  sampler->seconds, "processes", "running", (json_int_t)census->running, "finished",
                  (json_int_t)census->finished, "gone", (json_int_t)census->gone, "totals",
                  is_open ? json_of_values(board, 0, false) : json_object(), "rates",
                  is_open ? json_of_values(board, 0, true) : json_object()),
        JSON_EMBED | PRECISION);
    fputs(", \"nodes\": [", stdout);
    for (uint32_t id = 1; whole && id < board->tree.nodes.count; id++)
        whole = json_print(id > 1 ? ", " : "", json_of_node(board, id), PRECISION);
    puts("]}");
    return whole;
}
