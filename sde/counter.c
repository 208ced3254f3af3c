/* Keeps the events by name, describes them, and answers libsde's reads. */
#include "sde/counter.h"

#include "cct/base/hash.h"

enum {
    /* PAPI 7.2 keeps 63 characters of a description, so the subject comes first. */
    DESCRIPTION_SIZE = 256
};

/* Two independent hashes stand for the name. */
struct counter *counter_find(const struct counters *counters, const char *name)
{
    const struct cct_map_value *known =
        cct_map_find(&counters->by_name, cct_hash_string(0, name), cct_hash_string(1, name));
    return known ? known->pointer : NULL;
}

struct counter *counter_find_or_add(struct counters *counters, const char *name)
{
    struct counter *counter = counter_find(counters, name);
    if (counter)
        return counter;
    counter = cct_arena_alloc(&counters->arena, sizeof *counter);
    if (!counter ||
        !cct_map_put(&counters->by_name, cct_hash_string(0, name), cct_hash_string(1, name),
                     (struct cct_map_value){.id = 1, .pointer = counter}))
        return NULL;
    snprintf(counter->name, sizeof counter->name, "%s", name);
    counter->owner = counters;
    counter->older = counters->newest;
    counters->newest = counter;
    counters->unbound++;
    return counter;
}

void counter_bind(struct counters *counters, struct counter *counter, const struct index *index,
                  struct event event)
{
    struct subject *subject = event.subject;
    if (event.metric)
        counter->what = event_metric(index, event)->description;
    if (counter->subject || !subject || !event.metric)
        return;
    counter->metric = event.metric;
    counter->combine = event_metric(index, event)->combine;
    counter->where = subject->name ? subject->name : "whole run";
    if (subject->scope == EVENT_CONTEXT)
        counter->where = index->live->paths.tree.nodes.at[subject->place.node].name;
    counter->subject = subject;
    counters->unbound--;
}

/* A watch slows the work under it a little, so an event that is small, or read once, gets none. */
static int64_t add_up(struct counter *counter, const struct subject *subject)
{
    size_t steps;
    int64_t value = subject_value(subject, counter->metric, counter->combine, &steps);
    if (steps > CCT_WATCH_THRESHOLD && counter->owner->watch && !counter->has_sought_watch &&
        atomic_exchange(&counter->was_slow, true))
        counter->owner->watch(counter);
    return value;
}

/* A callback, because PAPI_write would overwrite a plain counter even if it is read-only. */
static long long read_counter(void *data)
{
    struct counter *counter = data;
    const struct counters *owner = counter->owner;
    if (owner->before_read)
        owner->before_read();
    const struct cct_watch *watch = counter->watch;
    int64_t total;
    if (watch && cct_watch_read(watch, &total))
        return shown_value(total);
    const struct subject *subject = counter->subject;
    return subject ? add_up(counter, subject) : 0;
}

void counter_register(struct counter *counter)
{
    const struct libsde *sde = &counter->owner->sde;
    if (counter->is_registered)
        return;
    counter->is_registered = true;
    /* A DELTA event would show only what changed while a tool ran. */
    sde->table.register_counter_cb(sde->library, counter->name, PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                   PAPI_SDE_long_long, read_counter, counter);
    const struct subject *subject = counter->subject;
    if (!counter->what)
        return;
    char description[DESCRIPTION_SIZE];
    snprintf(description, sizeof description, "%.160s%s: %s",
             subject ? counter->where : counter->name,
             subject && subject->scope == EVENT_CONTEXT ? ", on one call path" : "", counter->what);
    sde->table.describe_counter(sde->library, counter->name, description);
}

void counters_unbind(struct counters *counters)
{
    for (struct counter *counter = counters->newest; counter; counter = counter->older) {
        counter->subject = NULL;
        counter->watch = NULL;
        counter->was_slow = false;
        counter->has_sought_watch = false;
        counter->was_looked_up = false;
    }
    counters->unbound = (uint32_t)counters->by_name.count;
}
