/* Every event that a run has, with its value. */
#ifndef SDE_CATALOG_H
#define SDE_CATALOG_H

#include "lib/analysis/call_paths.h"
#include "lib/analysis/groups.h"
#include "sde/event_name.h"

enum event_scope {
    EVENT_TOTAL,
    EVENT_CONTEXT,
    EVENT_FUNCTION,
    EVENT_KERNEL,
    EVENT_RANGE,
};

struct event {
    /* Without SDE_PREFIX. */
    char name[EVENT_NAME_SIZE];
    uint32_t metric;
    int64_t value;
    enum event_scope scope;
    /* Where a context's path ends. */
    struct context_place place;
    /* The function, the kernel or the range. */
    const char *subject;
};

struct catalog {
    const struct call_paths *paths;
    struct groups functions;
    struct groups kernels;
    struct tree range_tree;
    struct groups ranges;
    uint64_t *context_hashes;
    /* For each leaf, the first with the same operation and context: they are one event. */
    uint32_t *first_alike;
};

/* Free the catalog whether or not this succeeds. */
bool catalog_build(struct catalog *catalog, const struct call_paths *paths);
void catalog_free(struct catalog *catalog);

typedef void event_visitor(const struct event *event, void *data);

/*
 * Visits one metric's events: the total, kernels, functions, ranges, then contexts. Unless
 * `with_zeros`, those after the total are left out where they are 0. An absent metric has none.
 * False when memory is short.
 */
bool catalog_visit(const struct catalog *catalog, uint32_t metric, bool with_zeros,
                   event_visitor *visit, void *data);

/* The metric that an event's name, without SDE_PREFIX, starts with; or 0. */
uint32_t catalog_metric_of(const struct catalog *catalog, const char *name);

/* Fills `event` and returns true if the run has an event of this name. */
bool catalog_find(const struct catalog *catalog, const char *name, struct event *event);

#endif
