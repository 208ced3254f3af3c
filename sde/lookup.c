/* Goes through an index's events, and finds one by its name. */
#include "sde/index.h"

#include <stdlib.h>
#include <string.h>

void index_visit(const struct index *index, uint32_t metric, enum event_scope scope,
                 event_visitor *visit, void *data)
{
    for (uint32_t i = 1; i < index->by_scope[scope].count; i++) {
        struct event event = {index->by_scope[scope].at[i].subject, metric};
        if (scope == EVENT_TOTAL || index_has(index, event))
            visit(event, data);
    }
}

static bool is_named(const struct subject *subject, const char *metric, const char *name)
{
    char own[EVENT_NAME_SIZE];
    subject_event_name(subject, metric, own);
    return strcmp(own, name) == 0;
}

/* A name that was changed cannot be turned back, so those of its scope are tried in turn. */
static struct subject *find_subject(const struct index *index, const char *metric, const char *name)
{
    enum event_scope scope = event_scope_of(name);
    if (scope == EVENT_CONTEXT) {
        struct subject *known =
            index_subject(index, scope, strtoull(strrchr(name, '.') + 1, NULL, 16));
        return known && is_named(known, metric, name) ? known : NULL;
    }
    for (uint32_t i = 1; scope != EVENT_NO_SCOPE && i < index->by_scope[scope].count; i++) {
        if (is_named(index->by_scope[scope].at[i].subject, metric, name))
            return index->by_scope[scope].at[i].subject;
    }
    return NULL;
}

struct event index_find(const struct index *index, const char *name)
{
    char metric[EVENT_NAME_SIZE];
    snprintf(metric, sizeof metric, "%.*s", (int)strcspn(name, "."), name);
    return (struct event){find_subject(index, metric, name), run_metric(&index->live->run, metric)};
}
