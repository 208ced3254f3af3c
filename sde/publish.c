/* Chooses the events to register, describes them, and answers libsde's reads. */
#include "sde/publish.h"

#include "cct/hash.h"
#include "sde/special_events.h"

enum {
    /* PAPI 7.2 keeps 63 characters of a description, so the subject comes first. */
    DESCRIPTION_SIZE = 256
};

/* A registered event. The metric is set before the subject. */
struct counter {
    /* Atomic, so that a reader need not rely on libsde's locks to see it. */
    const struct publisher *_Atomic publisher;
    const struct subject *_Atomic subject;
    uint32_t metric;
    enum cct_combine combine;
};

/* A callback, because PAPI_write would overwrite a plain counter even if it is read-only. */
static long long read_counter(void *data)
{
    const struct counter *counter = data;
    const struct publisher *publisher = counter->publisher;
    if (publisher->before_read)
        publisher->before_read();
    const struct subject *subject = counter->subject;
    return subject ? subject_value(subject, counter->metric, counter->combine) : 0;
}

/* Two independent hashes stand for the name. */
static struct counter *counter_named(const struct publisher *publisher, const char *name)
{
    const struct cct_map_value *known =
        cct_map_find(&publisher->counters, cct_hash_string(0, name), cct_hash_string(1, name));
    return known ? known->pointer : NULL;
}

static void bind(struct publisher *publisher, struct counter *counter, struct event event)
{
    if (counter->subject || !event.subject || !event.metric)
        return;
    counter->metric = event.metric;
    counter->combine = event_metric(publisher->index, event)->combine;
    counter->subject = event.subject;
    publisher->unbound--;
}

static void describe(const struct publisher *publisher, const char *name, struct event event)
{
    const struct subject *subject = event.subject;
    const char *where = subject->name ? subject->name : "whole run";
    if (subject->scope == EVENT_CONTEXT)
        where = publisher->index->live->paths.tree.nodes.at[subject->place.node].name;
    char description[DESCRIPTION_SIZE];
    snprintf(description, sizeof description, "%.160s%s: %s", where,
             subject->scope == EVENT_CONTEXT ? ", on one call path" : "",
             event_metric(publisher->index, event)->description);
    publisher->sde.table.describe_counter(publisher->sde.library, name, description);
}

static void add_counter(struct publisher *publisher, const char *name, struct event event)
{
    struct counter *counter = cct_arena_alloc(&publisher->arena, sizeof *counter);
    if (!counter ||
        !cct_map_put(&publisher->counters, cct_hash_string(0, name), cct_hash_string(1, name),
                     (struct cct_map_value){.id = 1, .pointer = counter}))
        return;
    counter->publisher = publisher;
    publisher->unbound++;
    bind(publisher, counter, event);
    /* A DELTA event would show only what changed while a tool ran. */
    publisher->sde.table.register_counter_cb(publisher->sde.library, name,
                                             PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                                             read_counter, counter);
    if (counter->subject)
        describe(publisher, name, event);
}

static bool is_wanted(const struct publisher *publisher, const char *name)
{
    return publisher->sde.table.get_counter_handle(publisher->sde.library, name) != NULL;
}

/* A group that a reader named before it was made stays at -1 on PAPI 7.0, and can crash 7.2. */
static void add_group(struct publisher *publisher, const struct sde_group *group)
{
    const struct libsde *sde = &publisher->sde;
    if (is_wanted(publisher, group->name))
        return;
    for (size_t i = 0; i < MAX_GROUP_MEMBERS && group->members[i]; i++)
        sde->table.add_counter_to_group(sde->library, group->members[i], group->name,
                                        group->is_maximum ? PAPI_SDE_MAX : PAPI_SDE_SUM);
    sde->table.describe_counter(sde->library, group->name, group->description);
}

void publish_totals(struct publisher *publisher)
{
    const struct run *run = &publisher->index->live->run;
    bool first = publisher->totals == 0;
    while (publisher->totals + 1 < run->metrics.count) {
        uint32_t metric = ++publisher->totals;
        if (!publisher->timeless || !cct_metric_needs_device_times(metric))
            index_visit(publisher->index, metric, EVENT_TOTAL, publish_offer, publisher);
    }
    for (size_t i = 0; first && i < SDE_GROUP_COUNT; i++)
        add_group(publisher, &sde_groups[i]);
}

void publish_request(struct publisher *publisher, const char *name)
{
    struct event event = index_find(publisher->index, name);
    bool absent = publisher->timeless && cct_metric_needs_device_times(event.metric);
    if (!absent && event_scope_of(name) != EVENT_NO_SCOPE && !counter_named(publisher, name))
        add_counter(publisher, name, event);
}

static struct counter *bind_named(struct publisher *publisher, struct event event,
                                  char name[EVENT_NAME_SIZE])
{
    subject_event_name(event.subject, event_metric(publisher->index, event)->name, name);
    struct counter *counter = counter_named(publisher, name);
    if (counter)
        bind(publisher, counter, event);
    return counter;
}

void publish_bind(struct event event, void *data)
{
    struct publisher *publisher = data;
    char name[EVENT_NAME_SIZE];
    if (publisher->unbound > 0)
        bind_named(publisher, event, name);
}

static bool is_under_cap(const struct publisher *publisher, struct event event)
{
    if (event.subject->scope == EVENT_CONTEXT)
        return !event.subject->hidden && publisher->context_events < MAX_CONTEXT_EVENTS;
    return event.subject->scope == EVENT_TOTAL || publisher->named_events < MAX_NAMED_EVENTS;
}

static void offer(struct event event, void *data)
{
    struct publisher *publisher = data;
    char name[EVENT_NAME_SIZE];
    subject_event_name(event.subject, event_metric(publisher->index, event)->name, name);
    /* Whatever we have registered has a handle too. */
    if (!is_under_cap(publisher, event) && !is_wanted(publisher, name))
        return;
    struct counter *counter = counter_named(publisher, name);
    if (counter) {
        bind(publisher, counter, event);
    } else {
        add_counter(publisher, name, event);
        publisher->context_events += event.subject->scope == EVENT_CONTEXT;
        publisher->named_events += event.subject->name != NULL;
    }
}

static void offer_if_under_cap(struct event event, void *publisher)
{
    if (is_under_cap(publisher, event))
        offer(event, publisher);
}

/* A function without copies has 0 of them, which a reader may well ask. */
static void offer_other_metrics(struct publisher *publisher, struct subject *subject)
{
    const struct run *run = &publisher->index->live->run;
    for (struct event event = {subject, 1}; event.metric < run->metrics.count; event.metric++) {
        char name[EVENT_NAME_SIZE];
        if (!index_has(publisher->index, event) && !bind_named(publisher, event, name) &&
            is_wanted(publisher, name))
            publish_request(publisher, name);
    }
}

void publish_offer(struct event event, void *data)
{
    struct publisher *publisher = data;
    offer(event, publisher);
    if (event.subject->name && event.subject->metrics == metric_bit(event.metric))
        offer_other_metrics(publisher, event.subject);
}

void publish_all(struct publisher *publisher, bool readers_ask)
{
    const struct index *index = publisher->index;
    for (uint32_t metric = 1; metric < index->live->run.metrics.count; metric++) {
        bool is_used = index_has(index, (struct event){index->contexts.at[0], metric});
        bool with_contexts = readers_ask || publisher->context_events < MAX_CONTEXT_EVENTS;
        for (enum event_scope scope = EVENT_TOTAL + 1; is_used && scope < EVENT_SCOPES; scope++) {
            if (scope != EVENT_CONTEXT || with_contexts)
                index_visit(index, metric, scope, readers_ask ? offer : offer_if_under_cap,
                            publisher);
        }
    }
    for (enum event_scope scope = EVENT_TOTAL + 1; readers_ask && scope < EVENT_CONTEXT; scope++) {
        for (uint32_t i = 1; i < index->by_scope[scope].count; i++)
            offer_other_metrics(publisher, index->by_scope[scope].at[i].subject);
    }
}

void publish_unbind(struct publisher *publisher)
{
    const struct cct_map *counters = &publisher->counters;
    for (size_t i = 0; i < counters->capacity; i++) {
        struct counter *counter = counters->entries[i].value.pointer;
        if (counter)
            counter->subject = NULL;
    }
    publisher->unbound = (uint32_t)counters->count;
    publisher->totals = 0;
}
