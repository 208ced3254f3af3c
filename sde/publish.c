/* Chooses the events to register. */
#include "sde/publish.h"

#include "lib/analysis/events/special_events.h"

bool publish_is_wanted(const struct publisher *publisher, const char *name)
{
    const struct libsde *sde = &publisher->counters.sde;
    return sde->table.get_counter_handle(sde->library, name) != NULL;
}

/* A group that a reader named before it was made stays at -1 on PAPI 7.0, and can crash 7.2. */
static void add_group(struct publisher *publisher, const struct sde_group *group)
{
    const struct libsde *sde = &publisher->counters.sde;
    if (publish_is_wanted(publisher, group->name))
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

struct counter *publish_counter(struct publisher *publisher, const char *name)
{
    struct counter *counter = event_scope_of(name) != EVENT_NO_SCOPE
                                  ? counter_find_or_add(&publisher->counters, name)
                                  : NULL;
    if (counter)
        counter_bind(&publisher->counters, counter, publisher->index,
                     index_find(publisher->index, name));
    return counter;
}

void publish_request(struct publisher *publisher, const char *name)
{
    struct counter *counter = publish_counter(publisher, name);
    if (counter)
        counter_register(counter);
}

static struct counter *bind_named(struct publisher *publisher, struct event event,
                                  char name[EVENT_NAME_SIZE])
{
    subject_event_name(event.subject, event_metric(publisher->index, event)->name, name);
    struct counter *counter = counter_find(&publisher->counters, name);
    if (counter)
        counter_bind(&publisher->counters, counter, publisher->index, event);
    return counter;
}

void publish_bind(struct event event, void *data)
{
    struct publisher *publisher = data;
    char name[EVENT_NAME_SIZE];
    if (publisher->counters.unbound > 0)
        bind_named(publisher, event, name);
}

static bool is_under_cap(const struct publisher *publisher, struct event event)
{
    if (event.subject->hidden)
        return false;
    if (event.subject->scope == EVENT_CONTEXT)
        return publisher->context_events < MAX_CONTEXT_EVENTS;
    return event.subject->scope == EVENT_TOTAL || publisher->named_events < MAX_NAMED_EVENTS;
}

static void offer(struct event event, void *data)
{
    struct publisher *publisher = data;
    char name[EVENT_NAME_SIZE];
    if (event_metric(publisher->index, event)->is_too_new)
        return;
    struct counter *counter = bind_named(publisher, event, name);
    if ((counter && counter->is_registered) ||
        (!is_under_cap(publisher, event) && !publish_is_wanted(publisher, name)))
        return;
    publish_request(publisher, name);
    publisher->context_events += event.subject->scope == EVENT_CONTEXT;
    publisher->named_events += event.subject->name != NULL;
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
        if (!run->metrics.at[event.metric].is_too_new && !index_has(publisher->index, event) &&
            !bind_named(publisher, event, name) && publish_is_wanted(publisher, name))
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
        for (enum event_scope scope = EVENT_TOTAL; is_used && scope < EVENT_SCOPES; scope++) {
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
    counters_unbind(&publisher->counters);
    publisher->totals = 0;
}
