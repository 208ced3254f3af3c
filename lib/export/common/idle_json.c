/* doc/idle.md lists the keys. */
#include "lib/export/common/idle_json.h"

#include "lib/analysis/run/utilisation.h"
#include "lib/analysis/views/idle_words.h"
#include "lib/export/common/json.h"

#include <sys/param.h>

json_t *json_of_wall_time(const struct run *run)
{
    const char *reason = run_has_busy_time(run) ? idle_overstated_because(run) : NULL;
    return json_pack("{sI sb sI ss*}", "wall_ns", (json_int_t)run->wall.ns, "wall_is_lower_bound",
                     run->wall.is_lower_bound, "paused_ns",
                     (json_int_t)(run->wall.elapsed_ns - run->wall.ns), "idle_is_upper_bound",
                     reason);
}

json_t *json_of_busy_time(const struct run *run, uint32_t device)
{
    const struct device_busy *busy = &run->devices.at[device].busy;
    if (!device_has_busy_time(run, &run->devices.at[device]))
        return json_object();
    double shares[CCT_BUCKETS];
    utilisation_shares(run, device, shares, CCT_BUCKETS);
    json_t *buckets = json_array();
    for (int i = 0; i < CCT_BUCKETS; i++)
        buckets = json_with_item(buckets, json_real(shares[i]));
    double wall_ns = (double)MAX(run->wall.ns, 1);
    return json_pack("{sf sf sI so}", "busy_share", MIN((double)busy->least_ns / wall_ns, 1),
                     "busy_share_at_most", MIN((double)busy->most_ns / wall_ns, 1), "sharers",
                     (json_int_t)busy->sharers, "utilisation", buckets);
}

/* The line in the shared function, and the place of the operation itself. */
static json_t *json_of_side(const struct findings_request *request, const struct gap_side *side,
                            uint32_t node)
{
    if (!node)
        return NULL;
    return json_pack("{ss* ss* so* ss* sb so}", "function", side->function, "file", side->file,
                     "line", json_integer_if(side->file, side->line), "callee", side->callee,
                     "backward", (int)side->is_backward, "place", json_of_place(request, node));
}

static json_t *json_of_cause(const struct findings_request *request, const struct idle_cause *cause)
{
    return json_pack("{ss ss sI sI sI so* so so}", "text", idle_sentence(request->run, cause),
                     "relation", gap_relation_name(cause->relation), "ns", (json_int_t)cause->ns,
                     "host_late_ns", (json_int_t)cause->host_late_ns, "gaps",
                     (json_int_t)cause->gaps, "before",
                     json_of_side(request, &cause->before, cause->before_node), "after",
                     json_of_side(request, &cause->after, cause->after_node), "ranges",
                     json_of_ranges(request->run, cause->ranges));
}

static json_t *json_of_budget(const struct time_budget *budget)
{
    return json_pack("{sI sI sI sI sI sI sI}", "whole_ns", (json_int_t)budget->whole_ns, "busy_ns",
                     (json_int_t)budget->busy_ns, "host_late_ns", (json_int_t)budget->host_late_ns,
                     "queued_ns", (json_int_t)budget->queued_ns, "compile_ns",
                     (json_int_t)budget->compile_ns, "startup_ns", (json_int_t)budget->startup_ns,
                     "tail_ns", (json_int_t)budget->tail_ns);
}

json_t *json_of_idle_view(const struct findings_request *request)
{
    struct idle idle;
    json_t *causes = idle_build(&idle, request->folded) ? json_array() : NULL;
    for (uint32_t i = 1;
         causes && i < idle.causes.count && (!request->items || i <= request->items); i++)
        causes = json_with_item(causes, json_of_cause(request, &idle.causes.at[i]));
    json_t *view = json_pack("{so so}", "time", json_of_budget(&idle.budget), "causes", causes);
    idle_free(&idle);
    return view;
}
