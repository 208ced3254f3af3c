/* Chooses the events to register, and describes them. */
#include "sde/publish.h"

#include "sde/requests.h"

enum {
    /* PAPI 7.2 keeps 63 characters of a description, so the subject comes first. */
    DESCRIPTION_SIZE = 256
};

struct publisher {
    const papi_sde_fptr_struct_t *sde;
    papi_handle_t library;
    const struct catalog *catalog;
    unsigned listed;
};

_Static_assert(sizeof(intptr_t) >= sizeof(int64_t), "an event's value travels in its parameter");

/* A callback, because PAPI_write would overwrite a plain counter even if it is read-only. */
static long long read_value(void *value)
{
    return (intptr_t)value;
}

static void register_event(const struct publisher *publisher, const struct event *event)
{
    const struct tree *tree = &publisher->catalog->paths->tree;
    const char *what = tree->run->metrics.at[event->metric].description;
    const char *where =
        event->scope == EVENT_CONTEXT ? tree->nodes.at[event->place.node].name : event->subject;
    char description[DESCRIPTION_SIZE];
    snprintf(description, sizeof description, "%.160s%s: %s", where ? where : "whole run",
             event->scope == EVENT_CONTEXT ? ", on one call path" : "", what);
    /* A DELTA event would show only what changed while the tool ran. */
    publisher->sde->register_counter_cb(publisher->library, event->name,
                                        PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                                        read_value, (void *)(intptr_t)event->value);
    publisher->sde->describe_counter(publisher->library, event->name, description);
}

static void register_requested(const char *name, void *data)
{
    const struct publisher *publisher = data;
    struct event event;
    if (catalog_find(publisher->catalog, name, &event))
        register_event(publisher, &event);
}

/* libsde ignores a name that it already has. */
static void register_listed(const struct event *event, void *data)
{
    struct publisher *publisher = data;
    if (event->scope == EVENT_TOTAL || publisher->listed++ < MAX_LISTED_EVENTS)
        register_event(publisher, event);
}

void sde_publish(const papi_sde_fptr_struct_t *sde, const struct catalog *catalog,
                 char *const *arguments)
{
    struct publisher publisher = {sde, sde->init(SDE_LIBRARY), catalog, 0};
    requests_visit(arguments, register_requested, &publisher);
    for (uint32_t metric = 1; metric < catalog->paths->tree.run->metrics.count; metric++)
        catalog_visit(catalog, metric, false, register_listed, &publisher);
}
