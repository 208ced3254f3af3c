/* A snapshot as one line of JSON, whose nodes are streamed and name their parents. */
#include "lib/cli/top/text.h"

#include <jansson.h>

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
        if (json_object_set_new(object, column_metric(sampler, column)->name, value) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

/* Consumes `value`. */
static bool emit(const char *before, json_t *value, size_t flags)
{
    fputs(before, stdout);
    bool written = value && json_dumpf(value, stdout, flags | JSON_REAL_PRECISION(9)) == 0;
    json_decref(value);
    return written;
}

static json_t *json_of_node(const struct board *board, uint32_t id)
{
    const struct node *node = &board->tree.nodes.at[id];
    return json_pack("{sI sI ss ss ss* so* so so}", "id", (json_int_t)id, "parent",
                     (json_int_t)node->parent, "name", node->name, "kind",
                     node_kind_name(node->kind), "file", node->file, "line",
                     node->file ? json_integer(node->line) : NULL, "totals",
                     json_of_values(board, id, false), "rates", json_of_values(board, id, true));
}

bool json_snapshot(const struct board *board)
{
    const struct sampler *sampler = board->sampler;
    const struct live_census *census = &sampler->census;
    bool is_open = sampler->state != JOB_WAITING;
    bool whole = emit("{",
                      json_pack("{ss sf s{sI sI sI} so so}", "state",
                                job_state_name(sampler->state), "seconds", sampler->seconds,
                                "processes", "running", (json_int_t)census->running, "finished",
                                (json_int_t)census->finished, "gone", (json_int_t)census->gone,
                                "totals", is_open ? json_of_values(board, 0, false) : json_object(),
                                "rates", is_open ? json_of_values(board, 0, true) : json_object()),
                      JSON_EMBED);
    fputs(", \"nodes\": [", stdout);
    for (uint32_t id = 1; whole && id < board->tree.nodes.count; id++)
        whole = emit(id > 1 ? ", " : "", json_of_node(board, id), 0);
    puts("]}");
    return whole;
}
