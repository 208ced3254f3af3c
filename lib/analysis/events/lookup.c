/* Goes through an index's events, and finds one by its name. */
#include "lib/analysis/events/index.h"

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

static struct subject *find_by_hash(const struct index *index, enum event_scope scope,
                                    uint32_t hash, const char *metric, const char *name)
{
    const struct cct_map_value *known = cct_map_find(&index->by_hash, scope, hash);
    struct subject *subject = known ? known->pointer : NULL;
    while (subject && !is_named(subject, metric, name))
        subject = subject->same_hash;
    return subject;
}

/* A name that was changed cannot be turned back, but it ends with its subject's hash. */
static struct subject *find_subject(const struct index *index, const char *metric, const char *name)
{
    enum event_scope scope = event_scope_of(name);
    if (scope == EVENT_TOTAL || scope == EVENT_NO_SCOPE)
        return scope == EVENT_TOTAL ? index->contexts.at[0] : NULL;
    const char *subject = event_name_subject(name);
    if (scope == EVENT_CONTEXT) {
        struct subject *known = index_subject(index, scope, strtoull(subject, NULL, 16));
        return known && is_named(known, metric, name) ? known : NULL;
    }
    struct subject *plain = find_by_hash(index, scope, event_subject_hash(subject), metric, name);
    return plain ? plain : find_by_hash(index, scope, event_name_suffix(name), metric, name);
}

struct event index_find(const struct index *index, const char *name)
{
    char metric[EVENT_NAME_SIZE];
    snprintf(metric, sizeof metric, "%.*s", (int)strcspn(name, "."), name);
    return (struct event){find_subject(index, metric, name), run_metric(&index->live->run, metric)};
}
