/* Says why a run has no event of some name, and which names come nearest. */
#include "sde/explain.h"

#include "cct/base/hash.h"
#include "lib/analysis/events/special_events.h"
#include "lib/analysis/util/spelling.h"
#include "lib/common/text/warn.h"

#include <string.h>

struct search {
    const struct index *index;
    struct spelling spelling;
};

/* A name that had to be changed ends with a hash, so people type the subject, or its last part. */
static void offer_event(struct event event, void *data)
{
    struct search *search = data;
    const char *subject = event.subject->name;
    char name[EVENT_NAME_SIZE];
    subject_event_name(event.subject, event_metric(search->index, event)->name, name);
    spelling_offer(&search->spelling, name);
    if (!subject)
        return;
    int prefix = (int)(event_name_subject(name) - name);
    const char *last_colon = strrchr(subject, ':');
    const char *forms[] = {subject, last_colon ? last_colon + 1 : subject};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        char typed[SPELLING_SIZE];
        snprintf(typed, sizeof typed, "%.*s%s", prefix, name, forms[i]);
        spelling_offer_as(&search->spelling, name, typed);
    }
}

/* Contexts are many, and are tried only for a name that looks like one's. */
static void find_nearest(struct search *search, const char *name, uint32_t named)
{
    const struct index *index = search->index;
    enum event_scope last = strstr(name, ".ctx") ? EVENT_CONTEXT : EVENT_RANGE;
    search->spelling = (struct spelling){.typed = name};
    for (uint32_t metric = 1; metric < index->live->run.metrics.count; metric++) {
        for (enum event_scope scope = 0; (!named || metric == named) && scope <= last; scope++)
            index_visit(index, metric, scope, offer_event, search);
    }
    for (int i = 0; i < SDE_GROUP_COUNT; i++)
        spelling_offer(&search->spelling, sde_groups[i].name);
}

bool event_exists(const struct index *index, const char *name, const char *directory,
                  struct cct_error *error)
{
    struct event event = index_find(index, name);
    if (!run_has_metric(&index->live->run, event.metric, error))
        return false;
    if ((event.subject && event.metric) || sde_group_named(name))
        return true;
    if (is_extra_event(name))
        return cct_fail(error,
                        SDE_PREFIX "%s exists only inside the profiled process; read it there, "
                                   "under `gpucct run --papi`",
                        name);
    struct search search = {.index = index};
    find_nearest(&search, name, event.metric);
    const char *second = search.spelling.runner_up;
    return cct_fail(error,
                    "unknown event " SDE_PREFIX "%s; the nearest is " SDE_PREFIX
                    "%s, %s%s%sand `gpucct events %s` lists them all",
                    name, search.spelling.nearest, second[0] ? "then " SDE_PREFIX : "", second,
                    second[0] ? ", " : "", directory);
}

void explain_once(const struct cct_error *error, const char *consequence)
{
    static _Atomic uint64_t last;
    uint64_t hash = cct_hash_string(0, error->text);
    if (atomic_exchange(&last, hash) != hash)
        warn_line("%s%s", error->text, consequence);
}
