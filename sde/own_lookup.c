/* Registers events as they are named, and says which of those never came to be. */
#include "sde/own_lookup.h"

#include "lib/analysis/events/special_events.h"
#include "lib/common/text/warn.h"
#include "sde/explain.h"

#include <string.h>

static bool refuse(const char *name)
{
    struct cct_error error;
    cct_fail(&error,
             "no event can be named " SDE_PREFIX "%.200s; write METRIC, or METRIC.SCOPE.NAME with "
             "the scope kernel, fn, range or ctx. gpucct_event_name_of spells a NAME that is long, "
             "or has characters beside [A-Za-z0-9_.]",
             name);
    explain_once(&error, "");
    return false;
}

bool own_lookup_serve(struct publisher *publisher, const char *name, bool is_ours)
{
    uint32_t metric = index_find(publisher->index, name).metric;
    if (sde_group_named(name) || (!is_ours && !metric))
        return true;
    struct counter *counter = publish_counter(publisher, name);
    if (!counter)
        return !is_ours || refuse(name);
    if (publisher->timeless && cct_metric_needs_device_times(metric))
        WARN_ONCE(SDE_PREFIX "%s has no CUDA work in it: --cuda sanitizer records no device times",
                  name);
    counter->was_looked_up = true;
    counter_register(counter);
    return true;
}

bool own_lookup_is_timed(const char *name)
{
    size_t length = strcspn(name, ".");
    for (uint32_t id = 1; id < CCT_METRIC_COUNT; id++) {
        const char *metric = cct_builtin_metrics[id].name;
        if (strncmp(name, metric, length) == 0 && !metric[length])
            return cct_metric_needs_device_times(id);
    }
    return false;
}

static bool is_missing(const struct index *index, const struct counter *counter)
{
    if (counter->subject || !counter->was_looked_up || counter->is_expected)
        return false;
    struct event event = index_find(index, counter->name);
    return !event.subject || !event.metric;
}

void own_lookup_explain(const struct publisher *publisher, const char *path)
{
    const struct counter *first = NULL;
    uint32_t count = 0;
    for (const struct counter *each = publisher->counters.newest; each; each = each->older) {
        if (is_missing(publisher->index, each)) {
            first = each;
            count++;
        }
    }
    struct cct_error error;
    if (first && !event_exists(publisher->index, first->name, path, &error))
        warn_line("%u of the program's PAPI events never appeared, and read 0: %s", count,
                  error.text);
}
